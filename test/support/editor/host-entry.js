// The module that the extension host loads to run tests. It loads only JavaScript by itself.
require('../../../scripts/typescript');
module.exports = require('./host-suite.ts');
