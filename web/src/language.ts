// Colours for the `.few` language and for PDDL. Only the solver says what is right.

import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

const RESERVED = /^(and|break|continue|cost|else|for|if|in|let|not|or|require|return|then|while)$/;

/** These are known by their place, and are names anywhere else. */
const DECLARATION =
  /^(assert|avoid|const|draw|enum|estimate|fn|goal|hint|move|param|proc|reversible|show|start|state|symmetry)$/;

type Context = { inBlock: boolean; depth: number };

function token(stream: StringStream, context: Context): string | null {
  if (context.inBlock || stream.match('"""')) {
    context.inBlock = !stream.match(/^.*?"""/);
    if (context.inBlock) stream.skipToEnd();
    return "string";
  }
  if (stream.eatSpace()) return null;
  if (stream.match(/^#.*/)) return "comment";
  if (stream.match(/^"(\\.|[^"\\])*"?|^'(\\.|[^'\\])*'?/)) return "string";
  if (stream.match(/^\d\w*|^(true|false)\b/)) return "number";
  if (stream.match(/^[\p{L}_][\p{L}\p{N}_]*/u)) {
    const word = stream.current();
    const beginsItem = context.depth === 0 && stream.start === stream.string.search(/\S/);
    if (RESERVED.test(word) || (beginsItem && DECLARATION.test(word))) return "keyword";
    return stream.peek() === "(" ? "variableName.function" : null;
  }
  const symbol = stream.next() ?? "";
  context.depth = Math.max(0, context.depth + Number("([{".includes(symbol)) - Number(")]}".includes(symbol)));
  return null;
}

function pddlToken(stream: StringStream): string | null {
  if (stream.eatSpace() || stream.match(/^[()]/)) return null;
  if (stream.match(/^;.*/)) return "comment";
  stream.match(/^.[^\s();?]*/u);
  const word = stream.current().toLowerCase();
  if (/^:|^(and|define|either|exists|forall|imply|increase|not|or|when)$/.test(word)) return "keyword";
  if (/^[\d.]+$/.test(word)) return "number";
  return word.startsWith("?") ? "variableName.function" : null;
}

const colours = syntaxHighlighting(
  HighlightStyle.define([
    { tag: tags.comment, class: "few-comment" },
    { tag: tags.string, class: "few-text" },
    { tag: tags.number, class: "few-number" },
    { tag: tags.keyword, class: "few-keyword" },
    { tag: tags.function(tags.variableName), class: "few-call" },
  ]),
);

export const few = [
  StreamLanguage.define<Context>({
    startState: () => ({ inBlock: false, depth: 0 }),
    token,
    indent: ({ inBlock, depth }, line, { unit }) => (inBlock ? null : unit * (depth - Number(/^[)\]}]/.test(line)))),
    languageData: { commentTokens: { line: "#" }, indentOnInput: /^\s*\}$/ },
  }),
  colours,
];

export const pddl = [
  StreamLanguage.define({ token: pddlToken, languageData: { commentTokens: { line: ";" } } }),
  colours,
];
