// What the build puts in.

declare module "appell:compiler" {
  export interface Instance {
    FS: {
      init(input: () => null, output: (byte: number) => void, error: (byte: number) => void): void;
      mkdirTree(path: string): void;
      chdir(path: string): void;
      readdir(path: string): string[];
      readFile(path: string): Uint8Array<ArrayBuffer>;
      writeFile(path: string, content: string | Uint8Array): void;
      unlink(path: string): void;
    };
    stringToNewUTF8(text: string): number;
    UTF8ToString(address: number): string;
    _appell_answer(request: number): number;
    _free(address: number): void;
  }
  export default function create(options: {
    instantiateWasm(imports: WebAssembly.Imports, take: (instance: WebAssembly.Instance) => void): void;
    preRun: ((instance: Instance) => void)[];
    onProgress(share: number): void;
    printErr(text: string): void;
  }): Promise<Instance>;
}

declare module "appell:content" {
  export const worker: string;
  /** The reference of the language, as Markdown; and the tutorial, as HTML. */
  export const language: string, tutorial: string;
  export const examples: { group: string; name: string; text: string; until: number; files: Record<string, string> }[];
  export const licences: [string, string][];
}
