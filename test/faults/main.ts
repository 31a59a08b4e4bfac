// `npm test -- faults`, at full size.
process.env.CAIRN_FAULTS ??= 'full';
process.argv.splice(2, 0, 'faults');
void import('../support/scripts/test');
