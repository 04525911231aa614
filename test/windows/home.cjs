// Wine sets these from its registry, so every case would share one home folder.
const path = require('node:path');

const home = path.resolve(process.env.UNIX_HOME);
process.env.USERPROFILE = home;
process.env.APPDATA = path.join(home, 'AppData', 'Roaming');
process.env.LOCALAPPDATA = path.join(home, 'AppData', 'Local');
