import { programName } from '../platform/shell';

const anyOf = (patterns: string[]) => new RegExp(`^(?:${patterns.join('|')})(?: |$)`);

/** Options before a subcommand, each with or without a value. */
const OPTIONS = String.raw`(?: [-+]\S+(?: (?!(?:run|exec|install|add|build)\b)[^-\s]\S*)?){0,8}?`;
const SCRIPT = String.raw`(?:tests?(?:[:_-]\S+)?|\S+[:_-]tests?)`;

/** Programs that run another command and pass on its exit code. */
const WRAPPER = anyOf([
  String.raw`\w+=\S*`,
  String.raw`(?:env|cross-env|time|command|exec|nice(?: -n \S+)?|xvfb-run|dotenv|c8|nyc)(?: -\S+)*`,
  String.raw`g?timeout(?: -[ks] \S+| -\S+)* \d\S*`,
  String.raw`(?:npx|pnpx|bunx|uvx|(?:npm|pnpm|yarn|bun|bundle|composer|mise|asdf)${OPTIONS} (?:exec|dlx|x))(?: (?:-p|--package|--with|--from) \S+| -\S+)*`,
  String.raw`(?:uv|poetry|pipenv|pdm|hatch|rye|pixi|conda|coverage) run(?: (?:--(?:with|extra|group|package|project|python|name)|-[npe]) \S+| -\S+)*`,
  String.raw`(?:python[\d.]*|py|pypy3?)(?: -[^m\s]\S*)* -m`,
  String.raw`(?:pnpm|yarn)(?= (?:jest|vitest|mocha|ava|playwright|cypress)\b)`,
  String.raw`(?:ba|z)?sh(?= [^-])`,
]);

const RUNNER = anyOf([
  `(?:npm|pnpm|yarn|bun|composer|turbo|nx|lerna|deno)${OPTIONS}(?: workspace \\S+)?(?: run| run-script| task)?${OPTIONS} (?:${SCRIPT}|t)`,
  `(?:make|gmake|just|task|rake|ninja)${OPTIONS}(?: [\\w=-]+)*? (?:${SCRIPT}|check|spec)`,
  'jest|vitest|mocha|ava|tap|jasmine|uvu|bats|cypress run|karma start',
  String.raw`(?:node|tsx)(?: \S+)*? --test`,
  String.raw`(?:node|tsx|ruby|python[\d.]*)(?: -\S+)* (?:\S*[/._-])?(?:tests?|test_\w+|spec)\.(?:[cm]?[jt]s|py|rb)`,
  String.raw`pytest|py\.test|unittest|nose2|tox|nox|(?:python[\d.]* )?(?:\S*/)?manage\.py test`,
  'rspec|cucumber|phpunit|pest|paratest|(?:php )?artisan test|ctest|prove|busted|gotestsum|ginkgo|run[_-]?tests?',
  `(?:go|cargo|dotnet|swift|dart|flutter|mix|zig|zig build|stack|cabal|lein|bazel|bazelisk|meson|rails|ng|playwright|hatch|gleam|forge)${OPTIONS} test`,
  `cargo${OPTIONS} nextest run|dune (?:runtest|test)|crystal spec|rebar3 (?:eunit|ct)`,
  String.raw`(?:mvnw?|gradlew?|sbt|xcodebuild)(?: \S+)*? (?:\S*:)?(?:test|verify|check|test\w+Test|\w+Test)`,
]);

const CHECK = String.raw`(?:\S+[:_-])?(?:lint|build|compile|check|typecheck|types|verify|validate|test|e2e|ci|vet|clippy)(?:[:_-]\S+)?`;

const CHECKER = anyOf([
  `(?:npm${OPTIONS} run(?:-script)?|(?:pnpm|yarn|bun|composer|turbo|nx|deno|mise|g?make|just|task|rake)${OPTIONS}(?: run| task)?)${OPTIONS} ${CHECK}`,
  `(?:go|cargo|dotnet|swift|zig|mix|bazel|gradlew?|mvnw?|docker|vite|next)${OPTIONS} (?:build|check|vet|clippy|compile)`,
  `g?make$|tsc|eslint|biome|mypy|pyright|ruff check|flake8|pylint|rubocop|golangci-lint|shellcheck|(?:lint|build|check|verify|ci)$`,
]);

/** With one of these, a runner waits for changes or runs no test. */
const NO_VERDICT = [
  /(?:^| )--?(?:watch(?:All)?|looponfail|continuous|ui|help|version|dry-?run|list[\w-]*|collect-?only|co|fixtures|markers|no-run|show-?config|show-only|if-present|init|notest|DskipTests|Dmaven\.test\.skip)(?:=(?!false)\S*)?(?: |$)/i,
  / -h(?: |$)|[:_-](?:watch|ui|list)(?: |$)/,
  /^(?:vitest (?:watch|dev|list|init)|(?:mocha|vitest|ava)\b.* -w|ctest\b.* -N|g?make\b.* -n|go test\b.* -c|(?:tox|nox)\b.* -l|gradlew?\b.* -[xtm])(?: |$)/,
];

const MAX_WORDS = 100;

/** A word's own spaces must not read as the gap between two words. */
const spell = ([program, ...rest]: string[]): string =>
  [/^\w+=/.test(program ?? '') ? program : programName(program), ...rest.slice(0, MAX_WORDS)]
    .map((word = '') => word.replace(/\s/g, '_').replaceAll('\\', '/') || '_')
    .join(' ');

/** The command, then what is left of it as each wrapper comes off. */
export function unwrap(words: string[]): string[][] {
  const layers = [words];
  for (let rest = words, wrapper; layers.length < 20 && (wrapper = WRAPPER.exec(spell(rest))); layers.push(rest)) {
    rest = rest.slice(wrapper[0].trim().split(' ').length);
  }
  return layers;
}

export const isKnownRunner = (words: string[]): boolean => RUNNER.test(spell(words));

export const isKnownChecker = (words: string[]): boolean => CHECKER.test(spell(words));

export const givesNoVerdict = (words: string[]): boolean => NO_VERDICT.some((mode) => mode.test(spell(words)));
