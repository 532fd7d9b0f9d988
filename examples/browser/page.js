const $ = (id) => document.getElementById(id);

// append() makes a string a text node, so markup in a label stays text.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

const percent = (probability) => `${(100 * probability).toFixed(1)}%`;

function row({ label, probability }, isGiven) {
  const bar = element("div");
  bar.className = isGiven ? "bar given" : "bar";
  bar.style.width = percent(probability);
  return element("tr", element("th", label), element("td", bar), element("td", percent(probability)));
}

function whyNoLabel(result, withNoThreshold) {
  if (!result.known_share) return "the model knows nothing in this text";
  if (result.labels) return "none is likely enough";
  return withNoThreshold.label === null ? "the likeliest was retired" : "the likeliest is under its threshold";
}

function show(result, withNoThreshold) {
  // A multi-label model has `labels`. Any other gives one `label`, or null.
  const given = result.labels ?? (result.label === null ? [] : [result.label]);
  const probabilities = result.probabilities ?? [result.probability];
  const answers = given.map((label, place) => `${label} ${percent(probabilities[place])}`);
  $("status").textContent = answers.join(", ") || `No label: ${whyNoLabel(result, withNoThreshold)}.`;
  $("probabilities").replaceChildren(...result.top.map((own) => row(own, given.includes(own.label))));
  $("result").hidden = !result.known_share;
}

function say(message) {
  $("status").textContent = message;
  $("result").hidden = true;
}

function update(classify) {
  const text = $("text").value;
  try {
    if (text.trim()) show(classify(text, { top: 8 }), classify(text, { threshold: 0 }));
    else say("Type some Chinese text.");
  } catch (error) {
    say(`Could not classify: ${error.message}`);
  }
}

try {
  const { classify } = await import("./classifier.mjs");
  $("text").addEventListener("input", () => update(classify));
  update(classify);
} catch (error) {
  say(`Could not start: ${error.message}`);
}
