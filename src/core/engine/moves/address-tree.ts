import type { InstanceAddr, InstanceKey } from '../../../model/addrs/index.ts';
import { entryOf } from '../../../base/index.ts';

/** Matches any key, and keeps it. */
export const ANY = Symbol('any key');

/** One module call or resource on the way from the root. `name` is like `module.a` or `aws_vpc.b`. */
export interface Segment {
  readonly name: string;
  readonly key: InstanceKey | typeof ANY;
}

export function segmentsOf({ module, resource, key }: InstanceAddr): (Segment & { key: InstanceKey })[] {
  return [...module.steps.map((step) => ({ name: `module.${step.name}`, key: step.key })), { name: resource.id, key }];
}

export function withAnyKey(address: readonly Segment[]): Segment[] {
  return address.with(-1, { name: address.at(-1)!.name, key: ANY });
}

/** Finds items by address without looking at the others: a project may have a `moved` block for each of its instances. */
export class AddressTree<T> {
  readonly #items = new Set<T>();
  readonly #branches = new Map<string, Map<Segment['key'], AddressTree<T>>>();

  add(address: readonly Segment[], item: T): void {
    this.#branch(address).#items.add(item);
  }

  delete(address: readonly Segment[], item: T): void {
    this.#branch(address).#items.delete(item);
  }

  /** The items whose address can be this one. */
  at(address: readonly Segment[]): T[] {
    return this.#matching(address).flatMap((tree) => [...tree.#items]);
  }

  /** The items whose address can be this one or lie inside it. */
  under(address: readonly Segment[]): T[] {
    const trees = this.#matching(address);
    for (const tree of trees) for (const byKey of tree.#branches.values()) byKey.forEach((inner) => trees.push(inner));
    return trees.flatMap((tree) => [...tree.#items]);
  }

  #branch(address: readonly Segment[]): AddressTree<T> {
    return address.reduce<AddressTree<T>>((tree, { name, key }) => {
      const byKey = entryOf(tree.#branches, name, () => new Map<Segment['key'], AddressTree<T>>());
      return entryOf(byKey, key, () => new AddressTree<T>());
    }, this);
  }

  #matching(address: readonly Segment[]): AddressTree<T>[] {
    let trees: AddressTree<T>[] = [this];
    for (const { name, key } of address) {
      trees = trees.flatMap((tree) => {
        const byKey = tree.#branches.get(name);
        if (!byKey) return [];
        return key === ANY ? [...byKey.values()] : [byKey.get(key) ?? [], byKey.get(ANY) ?? []].flat();
      });
    }
    return trees;
  }
}
