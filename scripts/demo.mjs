// Takes an example chart through its whole life on a sandbox.
import { spawnSync } from 'node:child_process';
import { root, setUp } from './set-up.mjs';

const STEPS = [
  ['Install a chart', 'deploy shop charts-examples/web -n demo --create-namespace'],
  ['See what a change would do', 'plan shop charts-examples/web -n demo --set replicas=3,message=Ahoy'],
  ['Deploy that change', 'deploy shop charts-examples/web -n demo --set replicas=3,message=Ahoy'],
  ['Deploy it again: nothing differs', 'deploy shop charts-examples/web -n demo --set replicas=3,message=Ahoy'],
  ['Uninstall', 'uninstall shop -n demo'],
];

function davit(...args) {
  const { status } = spawnSync(process.execPath, ['bin/davit.js', ...args], { cwd: root, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

if (process.argv[2] === '--in-sandbox') {
  for (const [title, command] of STEPS) {
    console.log(`\n# ${title}\n$ davit ${command}`);
    davit(...command.split(' '));
  }
} else {
  setUp();
  console.log('# Start a sandbox. Your own kubeconfig and clusters are not touched.');
  davit('sandbox', 'run', '--', process.execPath, import.meta.filename, '--in-sandbox');
  console.log('\n# The sandbox is stopped. To try your own chart on one: node bin/davit.js sandbox up');
}
