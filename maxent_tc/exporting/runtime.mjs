// docs/model-file.md specifies each step, and tests/conformance has the cases that check them.

const EDGE = "¶", WORD_MARK = "§", LEAD_CHARACTERS = 100;
const TITLE = 0, LEAD = 1, REST = 2, CATEGORY_TOKENS = 2, MARKS = 4, MARK_STEPS = 16;

async function unpacked(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

// An array is stored as all its lowest bytes, then all the next, and so on.
function fromPlanes(bytes, Type) {
  const size = Type.BYTES_PER_ELEMENT, length = bytes.length / size;
  const woven = new Uint8Array(bytes.length);
  for (let plane = 0; plane < size; plane++)
    for (let i = 0; i < length; i++) woven[i * size + plane] = bytes[plane * length + i];
  return new Type(woven.buffer);
}

// Two lone surrogates must not join into one character.
const spelt = (text) => text.replace(/\p{Cs}/gu, (lone) => `\t${lone.charCodeAt(0)}`);

// Returns a function that adds a text's tokens to a tally, and gives the normalised text.
function tokeniser(model, scriptTable) {
  const [space, alphanumeric, latin] = [model.space, model.alphanumeric, model.latin].map(
    (pattern) => new RegExp(pattern));
  const html = new RegExp(model.html, "i"), entity = new RegExp(model.entity, "g");
  const pairs = [...scriptTable], scripts = new Map(), characters = new Map();
  for (let i = 0; i < pairs.length; i += 2) scripts.set(pairs[i], pairs[i + 1]);

  function decoded(source) {
    const code = source[1] === "#" && Number(source.slice(2).replace(";", "").replace(/x/i, "0x"));
    if (code === 0) return "\ufffd";
    const isPlain = [9, 10, 13].includes(code) || (code >= 32 && code < 127)
      || (code >= 160 && code < 0x110000 && !/[\p{Cs}\p{NChar}]/u.test(String.fromCodePoint(code)));
    if (isPlain) return String.fromCodePoint(code);
    if (Object.hasOwn(model.entities, source.slice(1))) return model.entities[source.slice(1)];
    throw new RangeError(`this text has the HTML entity ${source}: decode it first`);
  }

  function described(character) {
    const code = character.codePointAt(0);
    let unit = character;
    if (model.folded.some(([first, last]) => first <= code && code <= last)) {
      const folded = character.normalize("NFKC").toLowerCase();
      if (folded.length === 1) unit = folded;
    }
    unit = scripts.get(unit) ?? unit;
    const facts = {
      unit: spelt(unit),
      isLatin: latin.test(unit),
      isSpace: space.test(character),
      isBreak: model.joins || /[\n-\r\x1c-\x1e\x85\u2028\u2029]/.test(character),
      isAlphanumeric: alphanumeric.test(character),
    };
    if (code < 0x10000) characters.set(character, facts);
    return facts;
  }

  return (text, isTitle, add) => {
    // Python takes these four letters for ASCII ones when it ignores case.
    if (text.includes("<") && html.test(text.replace(/[İı]/g, "i").replace(/ſ/g, "s").replace(/\u212a/g, "k")))
      throw new RangeError("this text has HTML tags: take them out first");
    let previous = EDGE, zone = isTitle ? TITLE : LEAD, position = 0, word = "";
    let normalised = "", last = null, hasGap = false, hasBreak = false;
    // A unit's tokens are added once its neighbour is known.
    const next = (unit) => {
      add(previous, zone);
      add(previous + unit, zone);
      if (word) add(word, zone);
      previous = unit;
      word = "";
      if (zone === LEAD && position >= LEAD_CHARACTERS) zone = REST;
    };
    for (const character of text.replace(entity, decoded)) {
      const own = characters.get(character) ?? described(character);
      if (own.isSpace) {
        hasGap = true;
        hasBreak ||= own.isBreak;
        continue;
      }
      if (hasGap && last && (!hasBreak || (last.isAlphanumeric && own.isAlphanumeric))) {
        next(" ");
        normalised += " ";
        position++;
      }
      if (!(own.isLatin && word)) next(own.isLatin ? WORD_MARK : own.unit);
      if (own.isLatin) word += own.unit;
      normalised += own.unit;
      position++;
      last = own;
      hasGap = hasBreak = false;
    }
    if (last) next(EDGE);
    return normalised;
  };
}

function calibrated(model, scores, tokens, familiarity, strength) {
  const labels = scores.length, clip = (x, low, high) => Math.min(Math.max(x, low), high);
  let first = -Infinity, second = labels > 1 ? -Infinity : 0, familiar = 1, informed = 1;
  for (const score of scores) {
    if (labels > 1) second = Math.max(second, Math.min(first, score));
    first = Math.max(first, score);
  }
  const adjusted = (score) =>
    (score - model.rivalry * (score === first ? second : first)) * model.temperature + model.offset;
  let p = scores.map((score) =>
    model.several ? 1 / (1 + Math.exp(-adjusted(score))) : Math.exp(adjusted(score) - adjusted(first)));
  const z = p.reduce((sum, own) => sum + own);
  p = p.map((own) => model.several ? own * (1 - model.noise) : own / z * (1 - model.noise) + model.noise / labels);
  if (!model.usual) return p;
  const [usualStrength, usualTokens, usualFamiliarity, tolerated] = model.usual;
  const shortfall = (usualFamiliarity - familiarity) * Math.sqrt(clip(tokens / usualTokens, 1, 9));
  familiar = 1 - 0.5 * clip((shortfall / tolerated - 1) / 0.3, 0, 1);
  informed = Math.min(strength / usualStrength, 1) ** 2;
  return p.map((own, label) => {
    const share = model.shares[label], unfamiliar = model.several ? share : 1 / labels;
    return (own * familiar + unfamiliar * (1 - familiar)) * informed + share * (1 - informed);
  });
}

// A word that starts or ends with an ASCII letter must not split a run of them.
function hasWord(text, word) {
  const spans = (pattern, from, to) => from >= 0 && pattern.test(text.slice(from, to));
  const splits = (at) => spans(/^([A-Za-z]{2}|\d\d)$/, at - 1, at + 1)
    || spans(/^\d\.\d$/, at - 1, at + 2) || spans(/^\d\.\d$/, at - 2, at + 1);
  let start = text.indexOf(word);
  while (start >= 0 && (splits(start) || splits(start + word.length))) start = text.indexOf(word, start + 1);
  return start >= 0;
}

// From each column's probability to the answer, by the model's policy.
function decided(model, byColumn, hasKnownTerm, rules, givenThreshold) {
  const {labels, several} = model, isOwn = givenThreshold === undefined;
  const threshold = givenThreshold ?? model.threshold;
  const either = (some) => several && some.length > 1
    ? 1 - some.reduce((none, own) => none * (1 - own), 1) : Math.min(some.reduce((sum, own) => sum + own, 0), 1);
  const merged = (columns) => either(columns.map((c) => byColumn[c]));
  let p = model.columns.length ? model.columns.map(merged) : byColumn;
  const isKnown = hasKnownTerm && (several || model.retired.every((own) => p.some((kept) => merged(own) <= kept)));
  const certain = (several ? rules : rules.slice(0, 1)).map(([, , place]) => place);
  if (certain.length) p = p.map((own, c) => (certain.includes(c) ? 1 : several ? own : 0));
  const likeliest = (places) => places.reduce((best, c) => (p[c] > p[best] ? c : best));
  const every = [...p.keys()], best = likeliest(every);
  const least = (c) => (isOwn ? model.thresholds[c] ?? threshold : threshold);
  const isPresent = (c) => model.columns[c]?.length !== 0 || certain.includes(c);
  const places = (several ? every : [best])
    .filter((c) => certain.includes(c) || (isKnown && isPresent(c) && p[c] >= least(c)));
  const given = new Map(places.map((c) => [labels[c], p[c]]));

  const parents = model.parents
    ?.filter(([name, , members]) => members.some((c) => isPresent(c) && labels[c] !== name))
    .map(([name, depth, members]) => ({name, depth, members, p: either(members.map((c) => p[c]))}));
  const deepest = [...parents ?? []].sort((a, b) => b.depth - a.depth || b.p - a.p), taken = new Set(places);
  const isTaken = (parent) => parent.members.some((c) => taken.has(c));
  const likely = deepest.filter((own) => isKnown && own.p >= least(labels.indexOf(own.name)));
  for (const own of several ? likely : likely.slice(0, given.size ? 0 : 1)) {
    if (!isTaken(own)) given.set(own.name, own.p);
    for (const c of own.members) taken.add(c);
  }
  if (several) {
    const isLearnt = (name) => model.learnt_parents.includes(name);
    const toLeaves = isOwn && model.ends_at_leaves ? deepest.filter(({name}) => isLearnt(name) && given.has(name)) : [];
    for (const own of toLeaves) {
      const leaves = own.members.filter((c) => !parents.some(({name}) => name === labels[c]));
      if (!leaves.some((c) => given.has(labels[c]))) given.set(labels[likeliest(leaves)], p[likeliest(leaves)]);
    }
    const isAbove = (name) => [...given.keys()].some((own) => own.startsWith(name + model.level_separator));
    for (const own of deepest)
      if (given.has(own.name) || (isLearnt(own.name) && isAbove(own.name))) given.set(own.name, own.p);
  }
  return {p, best, parents, given: [...given].sort((a, b) => b[1] - a[1])};
}

function checked(given, known) {
  const entries = Object.entries(given);
  for (const [name, value] of entries)
    if (!known.includes(name) || typeof value !== "string")
      throw new TypeError(`${name} must be one of [${known}], and have a string`);
  return entries;
}

// As Python rounds: an exact half goes to the even neighbour.
const rounded = (x) => Number.isInteger(8 * x + 0.5) ? Math.round(500 * x) / 500 : +x.toFixed(3);

async function classifier(model) {
  const part = (name) => unpacked(model.packed[name]);
  const text = async (name) => new TextDecoder("utf-8", {ignoreBOM: true}).decode(await part(name));
  const weights = fromPlanes(await part("weights"), Int16Array);
  const kinds = fromPlanes(await part("kinds"), Int32Array);
  const factors = fromPlanes(await part("factors"), Float32Array);
  const marks = fromPlanes(await part("marks"), Int16Array);
  const numbers = new Map((await text("terms")).split("\n").map((term, number) => [term, number]));
  const tokenise = tokeniser(model, await text("script_table")), size = weights.length / kinds.length;
  const spaces = new RegExp(`${model.space}+`);

  function classify(body, options = {}) {
    if (typeof options !== "object") throw new TypeError("give the title as {title}");
    const {title = "", fields = {}, categories = {}, threshold, top, ...others} = options;
    if (Object.keys(others).length) throw new TypeError(`unknown option ${Object.keys(others)[0]}`);
    if (typeof body !== "string" || typeof title !== "string")
      throw new TypeError("title and body must be strings");
    if (threshold !== undefined && !(typeof threshold === "number" && threshold >= 0 && threshold <= 1))
      throw new RangeError("a threshold is a probability from 0 to 1");
    if (top !== undefined && !(top >= 1)) throw new RangeError("top takes 1 or more labels");
    const bodies = [body, ...checked(fields, model.fields).map(([, value]) => value)];
    if (bodies.reduce((sum, own) => sum + own.length, title.length) > 2 * model.longest)
      throw new RangeError(`a document is over the limit of ${model.longest} characters`);

    let tokens = 0;
    const postings = new Map();
    const add = (term, zone) => {
      const number = numbers.get(term), posting = postings.get(number);
      tokens++;
      if (posting) {
        posting.count++;
        posting.zone = Math.min(posting.zone, zone);
      } else if (number !== undefined) postings.set(number, {count: 1, zone});
    };
    const texts = [title, ...bodies].map((own, place) => tokenise(own, !place, add));
    const rules = model.rules.filter(([, spelling]) => texts.some((own) => hasWord(own, spelt(spelling))));

    const scores = new Array(size).fill(0), sums = new Array(MARKS).fill(0);
    const addRow = (number, value, count) => {
      for (let c = 0; c < size; c++) scores[c] += value * weights[number * size + c];
      for (let m = 0; m < MARKS; m++) sums[m] += count * marks[kinds[number] * MARKS + m];
    };
    let length = 0;
    for (const [number, {count, zone}] of postings) {
      const value = model.places[zone] * (count > 1 ? count ** model.power : 1) * factors[kinds[number]];
      length += model.norm === 2 ? value * value : Math.abs(value);
      addRow(number, value * model.step, count);
    }
    length = model.norm && length ? length ** (1 / model.norm) : 1;
    for (let c = 0; c < size; c++) scores[c] = scores[c] / length + (model.bias[c] ?? 0);
    for (const [name, value] of checked(categories, model.categories)) {
      const words = (own) => own.split(spaces).filter(Boolean).join(" ");
      if (!words(value)) continue;
      const number = numbers.get(spelt(words(`category ${name}=${words(value)}`)));
      tokens += CATEGORY_TOKENS;
      if (number !== undefined) addRow(number, factors[kinds[number]] * model.step, CATEGORY_TOKENS);
    }

    const [known, punctuation, commonness, focus] = sums, counted = tokens - punctuation + 1e-300;
    const byColumn = calibrated(model, scores, counted, commonness / counted / MARK_STEPS, focus / MARK_STEPS);
    const {p, best, parents, given} = decided(model, byColumn, known > 0, rules, threshold);
    const [label, probability] = given[0] ?? [null, p[best]];
    const result = {label, probability, known_share: rounded(known / counted)};
    if (parents) result.parents = Object.fromEntries(parents.map((own) => [own.name, own.p]));
    if (rules.length) result.rule = rules[0][0];
    if (top) result.top = p.map((probability, c) => ({label: model.labels[c], probability}))
      .sort((a, b) => b.probability - a.probability).slice(0, top);
    if (model.several) {
      result.labels = given.map(([name]) => name);
      result.probabilities = given.map(([, own]) => own);
    }
    return result;
  }
  return {classify, labels: Object.freeze(model.labels)};
}
