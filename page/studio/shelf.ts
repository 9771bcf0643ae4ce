// The reader's models, which the browser keeps. Each has a key of its own, so two windows never undo each other's work.
import type { Folder } from "./protocol";

export interface Work extends Folder {
  id: string;
  until: number;
}

type Kept = Omit<Work, "files">;

const PREFIX = "appell.model.";
const LAST = "appell.last";
const FILES = "files";

function done<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function fileStore(mode: IDBTransactionMode): Promise<IDBObjectStore> {
  const opening = indexedDB.open("appell");
  opening.onupgradeneeded = () => opening.result.createObjectStore(FILES);
  return (await done(opening)).transaction(FILES, mode).objectStore(FILES);
}

export class Shelf {
  /** Also those that the browser refuses to keep. */
  private readonly works = new Map<string, Kept>();
  private readonly files = new Map<string, Work["files"]>();
  last?: string;

  /** `onRefusal` hears that the browser does not keep the work, and `onChange` what another window has done. */
  constructor(
    private readonly onRefusal: () => void,
    onChange: (work: Kept) => void,
  ) {
    void this.trying(() => {
      for (const [key, value] of Object.entries<string>(localStorage)) if (key.startsWith(PREFIX)) this.take(value);
      this.last = sessionStorage.getItem(LAST) ?? localStorage.getItem(LAST) ?? undefined;
    });
    addEventListener("storage", ({ key, newValue }) => {
      if (key?.startsWith(PREFIX) && newValue) onChange(this.take(newValue));
    });
  }

  list(): Kept[] {
    return [...this.works.values()].sort((a, b) => a.id.localeCompare(b.id));
  }

  async open(kept: Kept): Promise<Work> {
    this.last = kept.id;
    await this.trying(async () => {
      for (const storage of [sessionStorage, localStorage]) storage.setItem(LAST, kept.id);
      if (this.files.has(kept.id)) return;
      this.files.set(kept.id, (await done((await fileStore("readonly")).get(kept.id))) ?? new Map());
    });
    return { ...kept, files: this.files.get(kept.id) ?? new Map() };
  }

  /** A model of this name and text is taken from the shelf, if it is there and no files come with this one. */
  add(model: Omit<Work, "id">): Kept {
    const same = this.list().find(({ name, text }) => name === model.name && text === model.text);
    if (same && model.files.size === 0) return same;
    const work = { ...model, id: same?.id ?? `${Date.now()}.${crypto.getRandomValues(new Uint32Array(1))[0]}` };
    this.save(work);
    return work;
  }

  save({ files, ...kept }: Work): void {
    this.works.set(kept.id, kept);
    const isNew = files !== this.files.get(kept.id);
    this.files.set(kept.id, files);
    void this.trying(async () => {
      localStorage.setItem(PREFIX + kept.id, JSON.stringify(kept));
      if (isNew) await done((await fileStore("readwrite")).put(files, kept.id));
    });
  }

  remove(id: string): void {
    this.works.delete(id);
    void this.trying(async () => {
      localStorage.removeItem(PREFIX + id);
      await done((await fileStore("readwrite")).delete(id));
    });
  }

  private take(json: string): Kept {
    const kept: Kept = JSON.parse(json);
    this.works.set(kept.id, kept);
    return kept;
  }

  private async trying(action: () => void | Promise<void>): Promise<void> {
    try {
      await action();
    } catch {
      queueMicrotask(this.onRefusal);
    }
  }
}
