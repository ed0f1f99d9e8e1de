/** Finds the programs that tests and benchmarks need, and installs those that are missing. */
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';

/** Outside the home folder, because PostgreSQL cannot run as root and another user must reach it. */
const TOOLS = join(tmpdir(), `rowproof-tools-${process.getuid?.() ?? 0}`);

export const isRoot = process.getuid?.() === 0;

function output(program: string, ...flags: string[]): string | undefined {
  const result = spawnSync(program, flags, { encoding: 'utf8' });
  return result.status === 0 ? result.stdout : undefined;
}

function install(program: string, ...flags: string[]): boolean {
  console.log(`Installing: ${program} ${flags.join(' ')}`);
  return (
    spawnSync(program, flags, {
      stdio: 'inherit',
      env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    }).status === 0
  );
}

function installFromDebian(...packages: string[]): boolean {
  if (!isRoot || output('apt-get', '--version') === undefined) return false;
  return (
    install('apt-get', 'update', '-qq') &&
    install('apt-get', 'install', '-y', '-qq', '--no-install-recommends', ...packages)
  );
}

interface Wanted {
  name: string;
  /** The first one's `--version` must match `version`. */
  programs: [string, ...string[]];
  version: RegExp;
  usualFolders: string[];
  condaPackages: string[];
  variable: string;
}

/** The folder that holds all of the programs. */
function provide({ name, programs, version, usualFolders, condaPackages, variable }: Wanted): string {
  const prefix = join(TOOLS, programs[0]);
  const serves = (folder: string): boolean =>
    programs.every((program) => existsSync(join(folder, program))) &&
    version.test(output(join(folder, programs[0]), '--version') ?? '');
  const found = [join(prefix, 'bin'), ...usualFolders, ...(process.env.PATH ?? '').split(delimiter)].find(
    serves,
  );
  if (found) return found;

  if (output('micromamba', '--version') !== undefined) {
    rmSync(prefix, { recursive: true, force: true });
    install(
      'micromamba',
      'create',
      '-y',
      '-q',
      '-p',
      prefix,
      '--override-channels',
      '-c',
      'conda-forge',
      ...condaPackages,
    );
    if (serves(join(prefix, 'bin'))) return join(prefix, 'bin');
  }
  throw new Error(
    `${name} is needed. Put ${programs.join(', ')} on PATH; or install micromamba, which will fetch them; or name a running server in ${variable}.`,
  );
}

export function mysqlFolder(): string {
  return provide({
    name: 'MySQL 8',
    programs: ['mysqld', 'mysql'],
    version: /Ver 8\.(?!.*MariaDB)/,
    usualFolders: [],
    condaPackages: ['mysql-server=8.4', 'mysql-client=8.4'],
    variable: 'ROWPROOF_TEST_MYSQL_URL',
  });
}

export function postgresFolder(): string {
  return provide({
    name: 'PostgreSQL 16',
    programs: ['postgres', 'initdb', 'psql'],
    version: /\) 16\./,
    usualFolders: ['/usr/lib/postgresql/16/bin'],
    condaPackages: ['postgresql=16'],
    variable: 'ROWPROOF_TEST_POSTGRES_URL',
  });
}

export const LINGUISTIC_LOCALE = 'en_US.UTF-8';

/** The environment in which PostgreSQL knows a linguistic collation. It is compiled privately if the system has none. */
export function localeEnvironment(): Record<string, string> {
  if (/^en_US\.utf-?8$/im.test(output('locale', '-a') ?? '')) return {};
  const folder = join(TOOLS, 'locales');
  const compile = (): boolean =>
    output('localedef', '-i', 'en_US', '-f', 'UTF-8', join(folder, LINGUISTIC_LOCALE)) !== undefined;
  mkdirSync(folder, { recursive: true });
  if (
    existsSync(join(folder, LINGUISTIC_LOCALE, 'LC_COLLATE')) ||
    compile() ||
    (installFromDebian('locales') && compile())
  )
    return { LOCPATH: folder };
  throw new Error(`The locale ${LINGUISTIC_LOCALE} is needed. On Debian, install the package "locales".`);
}

/** Chromium without its window and toolbar, which cost as much to run as the pages do. */
const HEADLESS_SHELL = 'chromium-headless-shell';

export function chromiumPath(): string {
  const find = (): string | undefined =>
    [HEADLESS_SHELL, 'chromium', 'chromium-browser', 'google-chrome']
      .flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)))
      .find(existsSync);
  const path =
    process.env.ROWPROOF_TEST_CHROMIUM ?? find() ?? (installFromDebian(HEADLESS_SHELL) ? find() : undefined);
  if (!path)
    throw new Error(
      'Chromium or Chrome is needed. Put it on PATH, or give its path in ROWPROOF_TEST_CHROMIUM.',
    );
  return path;
}
