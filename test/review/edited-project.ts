// Generates a project of variables, locals and two levels of modules, and the single edits that could be made to it.

const WORDS =
  'amber birch cedar delta ember fjord grove haven inlet juniper kelp lagoon maple north olive pine quartz reef slate tundra'.split(
    ' ',
  );

/** Each line is text, or a list of pieces, where a piece that can be edited is `{ now, kind, edited }`. */
export function editedProject(random) {
  let made = 0;
  const word = () => `${random.pick(WORDS)}${random.chance(0.5) ? made++ : ''}`;
  const text = () => {
    const now = word();
    return { now, kind: 'literal', edited: random.pick([`${word()}x`, `${now}2`, now.slice(0, -2), `new-${now}`]) };
  };
  const quoted = () => ['"', text(), '"'];
  const number = (now = 1 + random.below(40)) => ({ now, kind: 'number', edited: now + 1 + random.below(9) });
  const reference = (names) => {
    const now = random.pick(names);
    return { now, kind: 'reference', edited: random.pick(names.filter((name) => name !== now)) };
  };
  const inside = (names) => ['${', reference(names), '}'];
  const string = (names) =>
    random.pick([
      quoted,
      () => [reference(names)],
      () => [reference(names)],
      () => ['"', inside(names), '-', text(), '"'],
      () => ['"', inside(names), '-', inside(names), '"'],
      () => ['upper(', reference(names), ')'],
      () => ['format("%s.%s", ', reference(names), ', ', quoted(), ')'],
      () => ['join("/", [', quoted(), ', ', reference(names), '])'],
      () => [random.pick(['true', 'false']), ' ? ', reference(names), ' : ', quoted()],
      () => ['substr(md5(', reference(names), '), 0, ', number(8), ')'],
    ])();
  const removable = (line) => [{ now: line, kind: 'removal', edited: '' }];
  const variable = (name, value) => [`variable "${name}" {`, ...(value ? [['  default = ', value]] : []), '}'];
  const resource = (name, names, { size, tags, list }, head = []) => [
    `resource "terraform_data" "${name}" {`,
    ...head,
    '  input = {',
    ['    name = ', string(names)],
    ...random
      .some(
        [
          [['    size = ', random.chance(0.5) ? size : [size, ' * ', number()]]],
          [['    tags = merge(', tags, ', { Name = ', string(names), ' })']],
          ...(list ? [[`    zones = ${list}`]] : []),
          [['    script = <<-EOT'], ['      echo ', text()], ['      run ', inside(names)], '    EOT'],
        ],
        0.4,
      )
      .flat(),
    '  }',
    ...(random.chance(0.4) ? [['  triggers_replace = ', string(names)]] : []),
    '}',
  ];
  const call = (name, source, names, { size, tags }, head = []) => [
    `module "${name}" {`,
    `  source = "${source}"`,
    ...head,
    ['  name = ', string(names)],
    ['  role = ', string(names)],
    ...(random.chance(0.6) ? [['  size = ', random.chance(0.5) ? number() : size]] : []),
    `  tags = ${tags}`,
    '}',
  ];
  const inner = { size: 'var.size', tags: 'var.tags' };
  const module = (below) => {
    const names = ['var.name', 'var.role', 'var.tier', 'local.label'];
    return [
      ...['name', 'role', 'tags'].flatMap((name) => variable(name)),
      ...variable('size', number()),
      ...variable('tier', quoted()),
      'locals {',
      ['  label = ', string(names.slice(0, 3))],
      '}',
      ...resource('main', names, inner),
      ...(random.chance(0.5) ? resource('side', names, inner) : []),
      ...(below ? call('disk', below, names, inner) : []),
      'output "label" {',
      ['  value = ', string(names)],
      '}',
    ];
  };

  const outer = { size: 'local.size', tags: 'local.tags', list: 'local.zones' };
  const names = ['var.project', 'var.stage'];
  const locals = ['prefix', 'owner', 'domain'].map((name) => {
    const line = [`  ${name} = `, string([...names])];
    names.push(`local.${name}`);
    return line;
  });
  const files = {
    'variables.tf': [...variable('project', quoted()), ...variable('stage', quoted())],
    'locals.tf': [
      'locals {',
      ...locals,
      ['  size = ', number()],
      '  tags = {',
      ['    Team = ', quoted()],
      ['    Owner = ', string(names)],
      removable('    Tier = "gold"'),
      '  }',
      '  zones = [',
      ['    ', quoted(), ','],
      removable('    "spare",'),
      ['    ', quoted(), ','],
      '  ]',
      '  sites = {',
      ...['east', 'west'].flatMap((key) => [
        ['    ', { now: key, kind: 'key', edited: `${key}ern` }, ' = {'],
        ['      host = ', string(names)],
        '    }',
      ]),
      '  }',
      '}',
    ],
    'main.tf': [
      ...resource('network', names, outer),
      ...resource('site', [...names, 'each.value.host', 'each.value.host'], outer, ['  for_each = local.sites']),
      ...call('web', './app', names, outer),
      ...(random.chance(0.6) ? call('api', './app', names, outer) : []),
      ...resource('record', [...names, 'module.web.label', 'terraform_data.network.input.name'], outer),
    ],
    'app/main.tf': module('../disk'),
    'disk/main.tf': module(),
  };

  const lines = Object.entries(files).flatMap(([file, all]) =>
    all.map((line, at) => ({ file, line: at + 1, pieces: [line].flat(Infinity) })),
  );
  const render = (edit) => {
    const texts = {};
    for (const { file, pieces } of lines) {
      const line = pieces.map((piece) => (piece === edit ? piece.edited : (piece.now ?? piece))).join('');
      texts[file] = `${texts[file] ?? ''}${line && `${line}\n`}`;
    }
    return texts;
  };
  const edits = lines.flatMap(({ file, line, pieces }) =>
    pieces
      .filter(({ kind }) => kind)
      .map((piece) => ({
        kind: piece.kind,
        // A line that is gone cannot be named, so the bracket that held it is.
        place: `${file}:${piece.kind === 'removal' ? files[file].findLastIndex((one, at) => at < line && /[[{]$/.test(one)) + 1 : line}`,
        files: () => render(piece),
      })),
  );
  return { files: render(), edits };
}
