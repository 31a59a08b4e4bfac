// Property tests try the same cases on every run, unless CAIRN_SEED asks for others.
import fc from 'fast-check';

fc.configureGlobal({ seed: Number(process.env.CAIRN_SEED ?? 1) });
