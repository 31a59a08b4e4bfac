/**
 * The README for the extension's page. The editor shows only images and links that are on the web, so the screenshots
 * go, and a link into the source becomes the name of its file.
 */
export const readmeForEditor = (readme: string) =>
  readme
    .replace(/^!\[.*\]\((?!https:)[^)]*\)\n+/gm, '')
    .replace(/^## Try it\n[^]*?(?=^## )/m, '')
    .replace(/(?<=^## Manual\n\n)(?:\|.*\n)+/m, "The manual is the folder `docs` of Cairn's source.\n")
    .replace(/\[([^\]]*)\]\((?!https:|#)([^)#]*)[^)]*\)/g, '$1 (`$2`)');
