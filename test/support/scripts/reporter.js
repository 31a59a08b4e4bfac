// Mocha takes a reporter only as a module's whole export.
module.exports = require('./tally.ts').default;
