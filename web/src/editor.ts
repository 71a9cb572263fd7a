// A text in CodeMirror: a model, a file of PDDL, or a judge's input.

import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension, Prec } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { basicSetup } from "codemirror";
import type { Mistake, Point } from "./protocol.js";

export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;
  readonly #source: string;

  /** `source` is what the solver's messages call the text. */
  constructor(parent: HTMLElement, source: string, language: Extension, onChange: () => void) {
    this.#source = source;
    this.#extensions = [
      basicSetup,
      language,
      EditorView.lineWrapping,
      // A bracket that closes itself leaves a surplus one for whoever types theirs on a later line.
      Prec.highest(EditorState.languageData.of(() => [{ closeBrackets: { brackets: [] } }])),
      // That is the page's key for solving.
      Prec.highest(keymap.of([{ key: "Mod-Enter", run: () => true }])),
      EditorView.contentAttributes.of({ "aria-label": `The ${source}` }),
      EditorView.updateListener.of((update) => update.docChanged && onChange()),
    ];
    this.#view = new EditorView({ parent, extensions: this.#extensions });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** Begins anew, with nothing to undo. It is no change. */
  open(doc: string): void {
    this.#view.setState(EditorState.create({ doc, extensions: this.#extensions }));
  }

  /** Underlines the mistakes that lie in it, unless it is no longer `text`. */
  underline(text: string, mistakes: Mistake[]): void {
    if (text !== this.text) return;
    const { state } = this.#view;
    const offset = ([line, column]: Point): number => {
      const { from, text } = state.doc.line(Math.min(line, state.doc.lines));
      return from + [...text].slice(0, column - 1).join("").length;
    };
    const diagnostics = mistakes.flatMap(({ message, notes, place }): Diagnostic[] =>
      place?.source === this.#source
        ? [
            {
              from: offset(place.from),
              to: offset(place.to),
              severity: "error",
              message: [message, ...notes].join("\n"),
            },
          ]
        : [],
    );
    this.#view.dispatch(setDiagnostics(state, diagnostics));
  }
}
