// Read arithmetic as a reader types it, such as "e^S log M", to evaluate it and to typeset it.
// The grammar is that of lib/questions/formula.py, and `notation` holds the tables of notation.py.
"use strict";

{
  const ofOne = "exp expm1 log log1p sqrt sin cos tan sinh cosh tanh atanh floor ceil abs".split(" ");
  const FUNCTIONS = new Map([...ofOne, "min", "max", "pow"].map((name) => [name, Math[name]])).set("ln", Math.log);
  const ARGUMENTS = new Map([["min", [2, Infinity]], ["max", [2, Infinity]], ["pow", [2, 2]]]);
  const CONSTANTS = new Map([["e", Math.E], ["pi", Math.PI], ["π", Math.PI], ["inf", Infinity]]);
  const CLOSERS = new Map([["(", ")"], ["[", "]"], ["{", "}"]]);
  const NUMBER = String.raw`(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?`;

  const refuse = (message) => {
    throw new SyntaxError(message);
  };

  const plainText = (text, notation) => {
    const rewrite = (from, rules) => rules.reduce((so, [pattern, by]) => so.replace(new RegExp(pattern, "g"), by), from);
    if ([...text].length > notation.mostCharacters) refuse(`That is longer than the limit of ${notation.mostCharacters} characters.`);
    const rewritten = rewrite(rewrite(text, notation.beforeNormalising).normalize("NFKC"), notation.rewrites);
    const [named = "", label = ""] = rewritten.match(notation.label) ?? [];
    const formula = rewritten.slice(named.length);
    for (const [pattern, message] of notation.refusals) if (formula.match(pattern)) refuse(message);
    return [label, rewrite(formula, notation.afterRefusals)];
  };

  // A term has a value in each case, and MathML. `inner` is that without its outer brackets, and
  // `compound` says that it needs brackets under an exponent. Only known tokens reach the MathML.
  const tag = (name, ...parts) => `<${name}>${parts.join("")}</${name}>`;
  const row = (...parts) => tag("mrow", ...parts);
  const sign = (symbol) => tag("mo", symbol);
  const fenced = (open, inside, close) => row(sign(open), inside, sign(close));
  const inner = (term) => term.inner ?? term.math;
  const base = (term) => (term.compound ? fenced("(", term.math, ")") : term.math);

  // The value is NaN where the rule has none, or meets an infinity.
  const combine = (rule, terms, math) => {
    const value = (variables) => {
      const values = terms.map((term) => term.value(variables));
      const result = rule(...values);
      return [result, ...values].every(Number.isFinite) ? result : NaN;
    };
    return { value, math, compound: true };
  };
  const fraction = (top, bottom) => combine((a, b) => a / b, [top, bottom], tag("mfrac", inner(top), inner(bottom)));
  const absolute = (term) => ({ ...combine(Math.abs, [term], fenced("|", inner(term), "|")), compound: false });

  const numeral = (token) => {
    const [digits, exponent] = token.split(/e/i);
    const value = () => (Number.isFinite(Number(token)) ? Number(token) : NaN);
    if (!exponent) return { value, math: tag("mn", digits) };
    const power = tag("msup", tag("mn", 10), tag("mn", String(Number(exponent)).replace("-", "−")));
    return { value, math: row(tag("mn", digits), sign("×"), power), compound: true };
  };

  class Reader {
    constructor(text, parameters, greek) {
      this.parameters = parameters;
      this.greek = new Map([...Object.entries(greek), ["inf", "∞"]]);
      this.variables = new Map(parameters.flatMap((name) => [[this.greek.get(name) ?? name, name], [name, name]]));
      // Longest first, so that "Slog" is S times log, and "exp" is not e times something.
      const names = [...CONSTANTS.keys(), ...this.variables.keys(), ...FUNCTIONS.keys(), "frac", "root"].sort((a, b) => b.length - a.length);
      const proper = (word) => (names.includes(word) ? word : names.findLast((name) => name.toLowerCase() === word.toLowerCase()));
      this.text = text;
      this.tokens = [...text.matchAll(new RegExp(String.raw`(\s*)(${NUMBER}|${names.join("|")}|\S)`, "giu"))]
        .map(({ 1: space, 2: word, index }) => ({ word: proper(word) ?? word, spaced: Boolean(space), at: index + space.length }));
      this.inBars = false;
    }

    get next() {
      return this.tokens[0]?.word ?? "";
    }
    get example() {
      const [name] = this.parameters;
      return name ? `3*exp(-${name})/2, using only ${this.parameters.join(", ")} and numbers` : "0.25, 1/3 or 2*exp(-1)";
    }
    take(word) {
      if (!this.tokens.length || this.next !== word) return false;
      this.last = this.tokens.shift().word;
      return true;
    }
    fail() {
      if (!this.tokens.length) refuse(`It ends too soon. Write it like ${this.example}.`);
      const { at, word } = this.tokens[0];
      const letters = this.text.slice(at).match(/^\p{L}+/u);
      const whole = letters ? this.text.slice(0, at).match(/\p{L}*$/u) + letters : word;
      refuse(`“${whole}” is not understood here. Write it like ${this.example}.`);
    }
    ambiguous() {
      refuse("That could be read in two ways. Add brackets, as in 1/(2*e) or (1/2)*e.");
    }
    // Whether what comes next is multiplied with no sign, as the S of 2S is.
    factorFollows() {
      const named = [CLOSERS, CONSTANTS, this.variables, FUNCTIONS].some((table) => table.has(this.next));
      return named || ["frac", "root"].includes(this.next) || (this.next === "|" && !this.inBars);
    }
    identifier(name) {
      const [stem, ...below] = name.split("_").map((part) => tag(/^\d+$/.test(part) ? "mn" : "mi", this.greek.get(part) ?? part));
      return below.length ? tag("msub", stem, row(...below)) : stem;
    }

    whole() {
      const term = this.sum();
      return this.tokens.length ? this.fail() : term;
    }
    sum() {
      let left = this.product();
      while (this.take("+") || this.take("-")) {
        const [rule, symbol] = this.last === "+" ? [(a, b) => a + b, "+"] : [(a, b) => a - b, "−"];
        const right = this.product();
        left = combine(rule, [left, right], row(left.math, sign(symbol), right.math));
      }
      return left;
    }
    product() {
      let left = this.power();
      for (;;) {
        if (this.take("/")) {
          left = fraction(left, this.power());
          if (this.factorFollows()) this.ambiguous(); // 1/2n
        } else if (this.take("*") || this.factorFollows()) {
          const right = this.power();
          left = combine((a, b) => a * b, [left, right], row(left.math, sign("·"), right.math));
        } else return left;
      }
    }
    power() {
      if (this.take("+")) return this.power();
      if (this.take("-")) {
        const term = this.power();
        return { value: (variables) => -term.value(variables), math: row(sign("−"), term.math), compound: true };
      }
      const term = this.atom();
      if (this.take("%")) {
        if (this.factorFollows()) this.fail(); // Python's remainder
        return combine((a) => a / 100, [term], row(base(term), tag("mi", "%")));
      }
      if (!this.take("^")) return term;
      const signed = this.next === "-";
      const exponent = this.power();
      if (this.factorFollows() && !FUNCTIONS.has(this.next)) {
        const apart = this.tokens[0].spaced || [...CLOSERS.values()].includes(this.last);
        if (signed || !apart) this.ambiguous(); // e^-2 S, e^2S
      }
      return combine(Math.pow, [term, exponent], tag("msup", base(term), inner(exponent)));
    }
    enclosed(closer, most = 1) {
      const outside = this.inBars;
      this.take(this.next);
      this.inBars = closer === "|";
      const parts = [this.sum()];
      while (parts.length < most && this.take(",")) parts.push(this.sum());
      if (!this.take(closer)) this.fail();
      this.inBars = outside;
      return parts;
    }
    atom() {
      const word = this.next;
      if (CLOSERS.has(word)) {
        const [term] = this.enclosed(CLOSERS.get(word));
        return { value: term.value, math: fenced("(", inner(term), ")"), inner: inner(term) };
      }
      if (word === "|") return absolute(...this.enclosed("|"));
      if (this.take("frac")) return fraction(this.atom(), this.atom());
      if (this.take("root")) {
        const [degree, term] = [this.atom(), this.atom()];
        return combine((n, x) => (n ? x ** (1 / n) : NaN), [degree, term], tag("mroot", inner(term), inner(degree)));
      }
      const isNumber = /^\.?\d/.test(word);
      if (!isNumber && ![this.variables, CONSTANTS, FUNCTIONS].some((table) => table.has(word))) this.fail();
      this.take(word);
      if (isNumber) return numeral(word);
      if (this.variables.has(word)) return { value: (variables) => variables[this.variables.get(word)], math: this.identifier(word) };
      if (CONSTANTS.has(word)) return { value: () => CONSTANTS.get(word), math: this.identifier(word) };
      return this.call(word);
    }
    call(name) {
      const radix = name === "log" && this.take("_") ? this.atom() : null;
      const [fewest, most] = ARGUMENTS.get(name) ?? [1, 1];
      const bracketed = CLOSERS.has(this.next);
      const terms = bracketed ? this.enclosed(CLOSERS.get(this.next), most) : [this.power()];
      if (!bracketed) {
        // By custom a function ends a logarithm, but only another root ends a root.
        const ended = this.next === name || (["log", "ln"].includes(name) && FUNCTIONS.has(this.next));
        if (this.factorFollows() && !ended) this.ambiguous(); // log 2n, √2 log M
        if (name === "exp" && ["*", "/"].includes(this.next)) this.ambiguous(); // exp -S/2
      }
      if (terms.length < fewest) refuse(`${name} needs two numbers, like ${name}(2, 3).`);
      if (name === "abs") return absolute(...terms);
      if (name === "sqrt") return combine(Math.sqrt, terms, tag("msqrt", inner(terms[0])));
      const list = fenced("(", terms.map(inner).join(sign(",")), ")");
      if (!radix) return combine(FUNCTIONS.get(name), terms, row(tag("mi", name), list));
      const rule = (x, b) => (b > 0 ? Math.log(x) / Math.log(b) : NaN);
      return combine(rule, [...terms, radix], row(tag("msub", tag("mi", name), inner(radix)), list));
    }
  }

  // Return the formula as MathML, and its value in each case (NaN where it has none), or throw a
  // SyntaxError that shows a form that works.
  globalThis.readFormula = (text, parameters, cases, notation) => {
    const [label, formula] = plainText(text, notation);
    const reader = new Reader(formula, parameters, notation.greek);
    if (reader.variables.has(label)) refuse(`Give one formula, with no equation, like ${reader.example}.`);
    const term = reader.whole();
    const values = cases.map((row) => term.value(Object.fromEntries(parameters.map((name, at) => [name, row[at]]))));
    if (values.every(Number.isNaN)) refuse(`That has no value: look for 1/0, log(-1) or a huge power. Write it like ${reader.example}.`);
    return { values, math: label ? reader.identifier(label) + sign("=") + term.math : term.math };
  };
}
