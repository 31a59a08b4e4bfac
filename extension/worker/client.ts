import * as vscode from 'vscode';
import { CairnError, toCairnError } from '../../core/platform/errors';
import { buttonsFor, offering } from '../ui/advice';
import type { ArgumentsOf, OperationName, ResultOf } from './operations';
import type { OnProgress } from './protocol';
import { Thread } from './thread';

export function requireTrust(): void {
  if (vscode.workspace.isTrusted) return;
  const hint = 'Trust this workspace to use it.';
  const error = new CairnError('restricted-mode', 'Cairn does not run Git in Restricted Mode.', { hint });
  throw offering(error, ['Manage Workspace Trust', 'workbench.trust.manage']);
}

export interface CallOptions {
  /** Stops the operation at its current Git process or its next, and rejects with `cancelled` at once. */
  signal?: AbortSignal;
  env?: Record<string, string>;
  onProgress?: OnProgress;
}

/** The key under which the workspace remembers that Cairn was uninstalled from it. */
const OFF = 'switchedOff';

function switchedOff(): CairnError {
  const error = new CairnError('switched-off', 'Cairn was uninstalled, and does nothing in this workspace.');
  return offering(error, ['Connect Agents', 'cairn.connectAgents']);
}

/** The extension's only way to a repository, so that nothing blocks the extension host or gets round workspace trust. */
export class Core implements vscode.Disposable {
  private readonly thread: Thread;

  constructor(
    script: string,
    private readonly log: vscode.LogOutputChannel,
    private readonly memory: vscode.Memento,
  ) {
    this.thread = new Thread(script);
  }

  call<Name extends OperationName>(
    operation: Name,
    folder: string,
    ...args: ArgumentsOf<Name>
  ): Promise<ResultOf<Name>> {
    return this.callWith({}, operation, folder, ...args);
  }

  async callWith<Name extends OperationName>(
    options: CallOptions,
    operation: Name,
    folder: string,
    ...args: ArgumentsOf<Name>
  ): Promise<ResultOf<Name>> {
    if (this.isOff) throw switchedOff();
    return this.send(options, operation, folder, args);
  }

  /** While it is, every call is refused: even one that reads may leave a cache in the repository. */
  get isOff(): boolean {
    return this.memory.get(OFF, false);
  }

  /** Runs an operation after all that are under way, and none after it unless it fails. */
  async callAndSwitchOff<Name extends OperationName>(
    operation: Name,
    folder: string,
    ...args: ArgumentsOf<Name>
  ): Promise<ResultOf<Name>> {
    await this.memory.update(OFF, true);
    await this.thread.idle();
    try {
      return await this.send({}, operation, folder, args);
    } catch (error) {
      await this.switchOn();
      throw error;
    }
  }

  async switchOn(): Promise<void> {
    await this.memory.update(OFF, undefined);
  }

  private async send<Name extends OperationName>(
    { signal, env, onProgress }: CallOptions,
    operation: Name,
    folder: string,
    args: ArgumentsOf<Name>,
  ): Promise<ResultOf<Name>> {
    // A repository's own configuration can make Git run commands.
    requireTrust();
    const started = performance.now();
    let outcome = 'done';
    try {
      return (await this.thread.request({ operation, folder, args, env }, signal, onProgress)) as ResultOf<Name>;
    } catch (thrown) {
      const error = toCairnError(thrown);
      outcome = error.code;
      throw offering(error, ...buttonsFor(error, folder));
    } finally {
      // Never the arguments: they hold text that has not been redacted yet.
      this.log.info(`${operation} in ${folder}: ${outcome} [${Math.round(performance.now() - started)} ms]`);
    }
  }

  dispose(): void {
    void this.thread.stop();
  }
}
