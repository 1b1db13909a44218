"""Tell which plainly named files come from someone who has handed in before."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from lib.grading.intake.authorship import Authorship, notebooks_in
from lib.grading.intake.history import Arrival
from lib.grading.intake.listing import File, Parts
from lib.grading.intake.naming import Naming
from lib.grading.intake.plain import Group
from lib.grading.intake.reading import Reader
from lib.grading.intake.roster import Roster
from lib.grading.lms.names import is_notebook
from lib.grading.record.model import Doubt, Person, Submission, Upload

SAME_NAME = "Same name as an earlier file"
BY_NAME_ALONE = "Replaced a file by its name alone"
GIVEN_BACK = "Went back to an earlier file"
_SUREST = ("file", "member", "path", "name", "content")
"""The kinds of sign that two hand-ins are one person's, from the surest down."""


def recognise(
    groups: list[Group],
    doubts: dict[File, Doubt],
    known: list[Submission],
    roster: Roster,
    naming: Naming,
    reader: Reader,
) -> list[Arrival]:
    """Give each group the person who sent it before, or else a new one, who has no key yet.

    A new version is flagged unless the roster, a typed id or the work shows it to be theirs.
    """
    arrivals = _as_strangers(groups, doubts, naming)
    earlier = [submission for submission in known if not submission.person.system]
    index: dict[Parts, list[Submission]] = defaultdict(list)
    for old in earlier:
        paths = {tuple(upload.source.split("/")[:-1]) for upload in old.uploads}
        signs = (_signs(old.person, old.uploads, folders, roster, naming) for folders in paths)
        for sign in {sign for some in signs for sign in some}:
            index[sign].append(old)

    # The surest signs are used first, across the whole download.
    candidates = sorted(
        (_SUREST.index(sign[0]), -len(sign), at, index[sign][0].person.key, sign)
        for at, (group, new) in enumerate(zip(groups, arrivals, strict=True))
        for sign in _signs(new.person, new.uploads, group.path[:-1], roster, naming)
        if len(index.get(sign, ())) == 1
    )
    # A download of mostly new people is another section, where a first name proves nothing.
    is_another_section = len(groups) > 2 * len({at for _, _, at, _, _ in candidates})
    taken: set[str] = set()
    authorship = Authorship(known, reader)
    for _, _, at, key, sign in candidates:
        new, old = arrivals[at], index[sign][0]
        if new.person.key or key in taken:
            continue
        members = [roster.named_by(person) for person in (new.person, old.person)]
        ids = [_typed_id(uploads, reader) for uploads in (new.uploads, old.uploads)]
        differ = (all(members) and members[0] != members[1]) or (all(ids) and ids[0] != ids[1])
        is_first_name = sign[0] == "name" and len(sign) == 2 and is_another_section
        # Each emailed hw.ipynb may be saved in turn as Downloads/hw.ipynb.
        is_anyones = len(groups) == 1 and not any(map(naming.personal, groups[0].path[-2:]))
        is_weak = (is_first_name or is_anyones) and not all(ids)
        is_sure = sign[0] in ("file", "member")
        if not is_sure and (differ or is_weak):
            continue
        is_changed = {u.digest for u in new.uploads} - {u.digest for u in old.uploads}
        needs_proof = is_changed and not (is_sure or all(members) or all(ids))
        if needs_proof and authorship.differs(new.uploads, old):
            continue
        taken.add(key)
        new.person, new.doubts = old.person, []
        if needs_proof and not authorship.is_same(new.uploads, old):
            version = len({upload.attempt for upload in old.uploads}) + 1
            text = (
                f"{new.uploads[0].source} was taken for version {version} of this student's work, "
                "but only its name says so. If it is another student's, rename it and grade it "
                "again: the earlier work then comes back."
            )
            new.doubts.append(Doubt(BY_NAME_ALONE, text))

    _flag_namesakes(arrivals, earlier, naming)
    return arrivals


def give_back(known: list[Submission], arrivals: list[Arrival]) -> list[Submission]:
    """Undo each replacement by name alone whose notebook has now come under a new name.

    That is flagged too, since the second name may be a stray copy's.
    """
    renamed = notebooks_in(u for new in arrivals if not new.person.key for u in new.uploads)
    present = {new.person.key for new in arrivals}
    submissions = []
    for old in known:
        guesses = [doubt for doubt in old.doubts if doubt.kind == BY_NAME_ALONE]
        latest = max((upload.attempt for upload in old.uploads), default=0)
        moved = notebooks_in(upload for upload in old.uploads if upload.attempt == latest)
        kept = [upload for upload in old.uploads if upload.attempt < latest]
        if not (guesses and kept and moved & renamed) or old.person.key in present:
            submissions.append(old)
            continue
        before = max(upload.attempt for upload in kept)
        uploads = [replace(u, role="companion") if u.attempt == before else u for u in kept]
        doubts = [doubt for doubt in old.doubts if doubt != guesses[-1]]
        text = "Their latest file came again as another student's, so their earlier one counts."
        doubts.append(Doubt(GIVEN_BACK, text))
        submissions.append(replace(old, uploads=tuple(uploads), doubts=tuple(doubts)))
    return submissions


def _flag_namesakes(arrivals: list[Arrival], earlier: list[Submission], naming: Naming) -> None:
    """Flag a newcomer with the name of someone who is not in this download."""
    taken = {arrival.person.key for arrival in arrivals}
    absent = {old.person.name.casefold(): old for old in earlier if old.person.key not in taken}
    uses = Counter(submission.person.name.casefold() for submission in earlier)
    for new in (arrival for arrival in arrivals if not arrival.person.key):
        name = new.person.name.casefold()
        has_own_folder = new.person.folders and (uses[name] > 1 or not naming.personal(name))
        if name in absent and not (
            has_own_folder and new.person.folders != absent[name].person.folders
        ):
            text = (
                f"{new.uploads[0].source} may be another student's, or a new version of "
                f"{absent[name].uploads[0].source}. If it is a new version, drop the old one."
            )
            new.doubts.append(Doubt(SAME_NAME, text))


def _signs(
    person: Person, uploads: Iterable[Upload], folders: Parts, roster: Roster, naming: Naming
) -> Iterator[Parts]:
    """List what would show that two hand-ins are one person's. Each starts with its kind."""
    name, is_personal = person.name.casefold(), bool(naming.personal(person.name))
    uploads = list(uploads)
    for upload in [upload for upload in uploads if is_notebook(upload.name)][:1] or uploads[:1]:
        yield "path", upload.source
    for upload in (upload for upload in uploads if is_notebook(upload.name)):
        yield "file", upload.source, upload.digest
        if not person.folders:
            yield "content", name, upload.digest
    if len(members := roster.named_by(person)) == 1:
        yield "member", members[0].id
    telling = [
        folder.casefold().removesuffix(".zip") for folder in folders if naming.personal(folder)
    ]
    for count in range(max(len(person.folders), 0 if is_personal else 1), len(telling) + 1):
        yield "name", name, *telling[len(telling) - count :]


def _typed_id(uploads: Iterable[Upload], reader: Reader) -> str:
    ids = [reader.read(upload.digest).typed_id for upload in uploads if is_notebook(upload.name)]
    return ids[-1] if ids else ""


def _as_strangers(groups: list[Group], doubts: dict[File, Doubt], naming: Naming) -> list[Arrival]:
    """Name each group by its file, and by the folders that hold it alone or set it apart."""
    below = Counter(g.path[:depth] for g in groups for depth in range(g.shared + 1, len(g.path)))
    names = Counter(group.path[-1].casefold() for group in groups)
    arrivals = []
    for group in groups:
        *parents, name = group.path
        root = max(group.shared - 1, 0)
        is_common = names[name.casefold()] > 1 or not naming.personal(name)
        own = [
            at
            for at in range(group.shared, len(parents))
            if naming.personal(parents[at]) and (below[group.path[: at + 1]] == 1 or is_common)
        ]
        if len(groups) == 1 and not own and not naming.personal(name):
            own = [at for at, folder in enumerate(parents) if naming.personal(folder)][-1:]
            root = min([root, *own])
        person = Person("", "", name=name, folders=tuple(parents[at] for at in own))
        uploads = [file.upload(root, path) for file, path in group.files]
        modified = max(file.modified for file, _ in group.files)
        raised = list(dict.fromkeys(doubts[file] for file, _ in group.files if file in doubts))
        arrivals.append(Arrival(person, uploads, modified, raised, group.path))
    return arrivals
