// What the page asks of Python, and what it gets. ../worker.py is the other side.

export type Files = Record<string, string>;

/** One meaning of a refused text: `text` in that place. */
export interface Fix {
  title: string;
  text: string;
  place: [number, number];
}

export interface Problem {
  message: string;
  help?: string | null;
  place?: [number, number] | null;
  where?: string | null;
  fixes?: Fix[];
}

export interface Suggestion {
  text: string;
  sort: string;
  detail: string;
  doc: string;
}

export interface Figure {
  value: number;
  isChance: boolean;
  text: string;
  exact: string;
}

export interface Sheet {
  form: "outcomes" | "sweep" | "grid";
  title: string;
  down: string;
  across: string | null;
  columns: string[];
  labels: string[];
  numbers: (number | null)[];
  rows: (Figure | null)[][];
  summary: string[];
}

export interface Answer {
  title: string | null;
  question: string;
  sheets: (Sheet & { panels: Sheet[] })[];
  /** What its choices play toward, if it has any. */
  goal: string | null;
  /** For each choice, what to choose and when. */
  policy: { ask: string; rows: [string, string][] }[];
  notes: string[];
}

export type Value = number | boolean | string | null;

export interface Parameter {
  name: string;
  help: string;
  type: "int" | "bool" | "choice" | "pool";
  required: boolean;
  default: Value;
  /** What an example of the rule gives it. */
  start: Value;
  minimum: number | null;
  maximum: number | null;
  choices: (string | number)[];
}

export interface Action {
  name: string;
  label: string;
  help: string;
  parameters: Parameter[];
}

export interface Die {
  kind: string;
  face: string;
  locked?: boolean;
  mark?: string | null;
  history?: string[];
}

export interface Roll {
  source: string;
  sides: Record<string, number>;
  steps: { title: string; dice: Die[]; text: string }[];
  fields: [string, string][];
}

/** What a roll waits at. `logged` tells it from the next choice. */
export interface Choice {
  ask: string;
  dice: Die[];
  logged: number;
}

export interface Option {
  answer: string;
  label: string;
  worth: string;
  isBest: boolean;
  places: number[] | null;
}

export interface Worths {
  about: string;
  options: Option[];
  /** How to type an answer, if not every option is listed. */
  how: string | null;
  /** The option that the tapped dice are, or why they are none. */
  tapped: Option | string | null;
}

/** A session file's text, and the latest rolls as they are saved. */
export interface Saved {
  session: string;
  rolls: { logged: number; roll: string }[];
}

export interface KeptValue {
  path: string;
  text: string;
  number: number | null;
}

export interface Table {
  saved: Saved;
  forms: Action[];
  roll: Roll | null;
  choice: Choice | null;
  followUps: Action[];
  kept: { name: string; values: KeptValue[] }[];
  log: { number: number; line: string; dice: string; result: string; is_undone: boolean }[];
  undo: string | null;
  said: string[];
  problems: Problem[];
}

/** The real die that is to be entered next. With many faces, it has no keys. */
export interface Wanted {
  kind: string;
  help: string;
  isCard: boolean;
  sides: number;
  keys: { draw: number; face: string }[];
}

export type Move =
  | { line: string }
  | { answer: string; logged: number }
  | { action: string; follows: boolean; values: Record<string, Value> };

type Cursor = { before: string; after: string; path: string; is_study: boolean };
/** It brings its own `files` and `seed`, so that asking again gives the same figures. */
export type Study = {
  text: string;
  path: string;
  totals: string;
  policy: boolean;
  files: Files;
  seed: string;
};
export type Texts = { games: Files; studies: Files };
type Sitting = { game: string; saved: Saved | null };

/** For each job, what it takes and what it gives. */
export interface Jobs {
  colours: [{ text: string }, [number, number, string][]];
  complete: [Cursor, { word: string; options: Suggestion[] }];
  explain: [Cursor, Suggestion | null];
  check: [
    { text: string; path: string },
    { examples: { line: number; text: string; holds: boolean }[]; problems: Problem[] },
  ];
  template: [{ game: string; is_copy: boolean }, string];
  sample: [{ game: string }, string];
  odds: [Study, { answers: Answer[] }];
  export: [Study & { form: "csv" | "md" }, string];
  loaded: [{ text: string; path: string; is_study: boolean }, string[]];
  upgrade: [Texts & { files: Files }, Texts];
  play: [Sitting & { move?: Move; dice?: number[] }, Table | { wanted: Wanted }];
  preview: [Sitting & { move: Move }, string];
  weigh: [Sitting & { tapped: number[] }, Worths];
  adopt: [{ session: string; name: string }, Saved];
}

export type Reply<T> = { value: T; problems?: undefined } | { value?: undefined; problems: Problem[] };

export type FromWorker =
  | { sort: "ready" | "whole" }
  | { sort: "began" | "waits"; id: number }
  | { sort: "progress"; id: number; part: number }
  | { sort: "reply"; id: number; reply: string }
  | { sort: "crashed" | "unloaded"; why: string };
