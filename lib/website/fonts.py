"""The book's fonts, taken from packages and cut to the characters in use."""

import copy
import hashlib
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

_SERIF = "font-source-serif-pro", "font_source_serif_pro/files/"
_SANS = "font-source-sans-pro", "font_source_sans_pro/files/"
_FONTS = {
    "serif": (*_SERIF, "SourceSerifPro-Regular.ttf"),
    "serif-italic": (*_SERIF, "SourceSerifPro-It.ttf"),
    "serif-bold": (*_SERIF, "SourceSerifPro-Semibold.ttf"),
    "sans": (*_SANS, "SourceSansPro-Regular.ttf"),
    "sans-bold": (*_SANS, "SourceSansPro-Semibold.ttf"),
    "maths": ("ziamath", "ziamath/fonts/", "STIXTwoMath-Regular.ttf"),
}
# No page spells these out: italic forms of identifiers, the root sign, and the style sheets' marks.
_IMPLIED = {*range(0x1D434, 0x1D468), *range(0x1D6FC, 0x1D71C), *map(ord, "ℎ√□↓→")}
# How much to enlarge each accent, so that a hat and a bar can be told apart at the size of text.
_ACCENTS = {
    "ˆ": 1.3,
    "¯": 1.3,
    "˜": 1.25,
    "ˇ": 1.2,
    "˘": 1.2,
    "˙": 1,
    "¨": 1,
    "´": 1,
    "`": 1,
    "˚": 1,
}
# \vec and \dddot have no spacing form, so they are combining characters, which have no width.
_COMBINING_ACCENTS = "\u20d7\u20db"
# In thousandths of an em. The font's own smallest root sign hangs far below a small letter.
_ROOT_WIDTH, _ROOT_HEIGHTS, _ROOT_CLEARANCE = 800, (900, 1300, 1900, 2600), 120


def cut_fonts(folder: Path, text: str) -> None:
    """Write each font with the characters of a text, unless it is there already."""
    from fontTools import subset

    characters = sorted(set(map(ord, text)) | _IMPLIED)
    wanted = hashlib.sha256(str(characters).encode() + Path(__file__).read_bytes()).digest()
    stamp = folder / "stamp"
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    folder.mkdir(exist_ok=True)
    for name, (package, inside, file) in _FONTS.items():
        # Names 0, 13 and 14 are the copyright and the licence, which must travel with a font.
        options = subset.Options(flavor="woff2", hinting=False, name_IDs=[0, 13, 14])
        options.layout_features = ["kern", "liga", "ssty", "tnum", "dtls"]
        options.drop_tables += ["FFTM"]
        source = distribution(package).locate_file(inside + file)
        with subset.load_font(str(source), options) as font:
            if "MATH" in font:
                _offer_script_forms(font)
                _lower_accents(font)
                _even_out_roots(font)
            cutter = subset.Subsetter(options)
            cutter.populate(unicodes=characters)
            cutter.subset(font)
            subset.save_font(font, str(folder / f"{name}.woff2"), options)
    stamp.write_bytes(wanted)


def _offer_script_forms(font: Any) -> None:
    """Chromium never selects the font's "math" script, and so shows tiny primes."""
    scripts = font["GSUB"].table.ScriptList.ScriptRecord
    [maths] = (script.Script for script in scripts if script.ScriptTag == "math")
    for script in scripts:
        script.Script = copy.deepcopy(maths)


def _lower_accents(font: Any) -> None:
    """WebKit stands an accent's baseline on the letter, and the others its ink. Make them one."""
    for character, scale in _ACCENTS.items():
        name = font.getBestCmap()[ord(character)]
        _redraw(font, name, wider=scale, taller=scale, rise=-scale * font["glyf"][name].yMin)
    for character in _COMBINING_ACCENTS:
        name = font.getBestCmap()[ord(character)]
        glyph = font["glyf"][name]
        _redraw(font, name, wider=1, taller=1, rise=-glyph.yMin)
        font["hmtx"][name] = 0, (glyph.xMin - glyph.xMax) // 2


def _even_out_roots(font: Any) -> None:
    """Chromium leaves room for the widest root sign, whichever it draws. Give all one width."""
    variants = font["MATH"].table.MathVariants
    place = variants.VertGlyphCoverage.glyphs.index(font.getBestCmap()[ord("√")])
    root = variants.VertGlyphConstruction[place]
    taller = {part.glyph: 1.0 for part in root.GlyphAssembly.PartRecords}
    for size, height in zip(root.MathGlyphVariantRecord, _ROOT_HEIGHTS, strict=True):
        taller[size.VariantGlyph] = height / size.AdvanceMeasurement
        size.AdvanceMeasurement = height
    for name in taller:
        _redraw(font, name, wider=_ROOT_WIDTH / font["hmtx"][name][0], taller=taller[name])
    font["MATH"].table.MathConstants.RadicalVerticalGap.Value = _ROOT_CLEARANCE


def _redraw(font: Any, name: str, wider: float, taller: float, rise: float = 0) -> None:
    from fontTools.pens.recordingPen import DecomposingRecordingPen
    from fontTools.pens.transformPen import TransformPen
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    glyphs = font.getGlyphSet()
    outline, pen = DecomposingRecordingPen(glyphs), TTGlyphPen(None)
    glyphs[name].draw(outline)
    outline.replay(TransformPen(pen, (wider, 0, 0, taller, 0, rise)))
    font["glyf"][name] = pen.glyph()
    font["glyf"][name].recalcBounds(font["glyf"])
    font["hmtx"][name] = tuple(round(wider * length) for length in font["hmtx"][name])
