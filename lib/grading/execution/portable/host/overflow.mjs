// NumPy's default integer has 32 bits here, and arrays of it overflow without a word. So before
// each of NumPy's inner loops on that type, do the same sums in floating point and look at them.
// Before each loop that converts to it, look at what is to be converted.

const LARGEST = 2 ** 31 - 1; // also what a float that is too large is cast to
const fits = (value) => Math.abs(value) < LARGEST;
const EXACT = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  square: (a) => a * a,
  power: (a, b) => a ** Math.max(b, 0),
  left_shift: (a, b) => a && a * 2 ** b,
  lcm: (a, b) => a && a / divisor(a, b) * b,
};

const SOURCES = {
  float32: (view, at) => view.getFloat32(at, true),
  float64: (view, at) => view.getFloat64(at, true),
  int64: (view, at) => view.getInt32(at + 4, true) * 2 ** 32 + view.getUint32(at, true),
  uint64: (view, at) => view.getUint32(at + 4, true) * 2 ** 32 + view.getUint32(at, true),
};

function divisor(a, b) {
  return b ? divisor(b, a % b) : a;
}

/** Watch the loops in `slots`, a list of [name, slot], and call `report` at an overflow. */
export function watchIntegers(Module, slots, report) {
  const at = (address) => Module.HEAP32[address >>> 2];
  const list = (address, length) => Array.from({ length }, (_, index) => at(address + 4 * index));

  function elementsFit(exact, pointers, sizes, strides) {
    const last = exact.length, heap = Module.HEAP32;
    let a = at(pointers), b = at(pointers + 4), out = at(pointers + 4 * last), written, result;
    const stepA = at(strides), stepB = at(strides + 4), stepOut = at(strides + 4 * last);
    for (let left = at(sizes); left > 0; left--) {
      // In a sum or a running product, the first operand is the result of the step before.
      result = exact(a === written ? result : heap[a >>> 2], heap[b >>> 2]);
      if (!fits(result)) return false;
      written = out, a += stepA, b += stepB, out += stepOut;
    }
    return true;
  }

  function sourcesFit(read, _context, pointers, sizes, strides) {
    const view = new DataView(Module.HEAP32.buffer), step = at(strides);
    for (let address = at(pointers) >>> 0, left = at(sizes); left > 0; left--, address += step) {
      if (!fits(read(view, address))) return false;
    }
    return true;
  }

  function dotFits(a, stepA, b, stepB, _out, length) {
    let total = 0;
    for (let k = 0; k < length; k++) total += at(a + k * stepA) * at(b + k * stepB);
    return fits(total);
  }

  function productsFit(pointers, sizes, strides) {
    const [a, b] = list(pointers, 2), [stack, rows, inner, columns] = list(sizes, 4);
    const [nextA, nextB, , rowA, stepA, stepB, columnB] = list(strides, 7);
    for (let n = 0; n < stack; n++) {
      for (let i = 0; i < rows; i++) {
        for (let j = 0; j < columns; j++) {
          const row = a + n * nextA + i * rowA, column = b + n * nextB + j * columnB;
          if (!dotFits(row, stepA, column, stepB, 0, inner)) return false;
        }
      }
    }
    return true;
  }

  for (const [name, slot] of slots) {
    const real = Module.wasmTable.get(slot);
    const check = name in SOURCES
      ? sourcesFit.bind(null, SOURCES[name])
      : { dot: dotFits, matmul: productsFit }[name] ?? elementsFit.bind(null, EXACT[name]);
    const watched = (...given) => {
      if (!check(...given)) report();
      return real(...given);
    };
    const signature = (name in SOURCES ? "i" : "v").padEnd(real.length + 1, "i");
    Module.wasmTable.set(slot, Module.wasmTable.get(Module.addFunction(watched, signature)));
  }
}
