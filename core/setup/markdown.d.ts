/** The bundler puts the file's text in place of the import. */
declare module '*.md' {
  const text: string;
  export default text;
}
