// Wine sets these from its registry, so every case would share one home folder.
const { join, resolve } = require('node:path');

const home = resolve(process.env.UNIX_HOME);
process.env.USERPROFILE = home;
process.env.APPDATA = join(home, 'AppData', 'Roaming');
process.env.LOCALAPPDATA = join(home, 'AppData', 'Local');
