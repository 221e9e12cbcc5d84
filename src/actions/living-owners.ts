import { withPath } from '../base/json.ts';
import { describeRef } from '../base/object.ts';
import { checkNotCollected, findOrphans } from '../plan/orphans.ts';
import { mapObjects } from '../resource/documents.ts';
import { resourcesFrom } from '../resource/from-documents.ts';
import type { Draft } from './draft.ts';
import type { Placement } from './release-state.ts';
import type { Ground, Session } from './session.ts';

/**
 * Keeps a draft from naming owners that are gone. A rollback points its objects at the owners of those names as they
 * are now; anything else is refused.
 */
export async function withLivingOwners(
  { cluster }: Session,
  { discovery, signal, warnings }: Ground,
  draft: Draft,
  placement: Placement,
): Promise<Draft> {
  const documents = draft.manifests.filter(({ text }) => text.includes('ownerReferences'));
  const resources = resourcesFrom(documents, { ...placement, role: 'object', onFault: () => {} });
  const orphans = await findOrphans(cluster, discovery, resources, signal);
  if (orphans.length === 0) return draft;
  if (draft.operation !== 'rollback') {
    checkNotCollected(orphans);
    return draft;
  }

  const repaired = new Map(
    orphans.map(({ resource, lost, current }) => {
      for (const { kind, name } of lost) {
        const isReplaced = current.some((owner) => owner.kind === kind && owner.name === name);
        const outcome = isReplaced ? 'was replaced, so it gets the new one' : 'is gone, so it is restored without it';
        warnings.push(`${describeRef(resource.ref)}: its owner ${kind} ${name} ${outcome}`);
      }
      const owners = current.length > 0 ? current : undefined;
      return [resource.written, withPath(resource.written, ['metadata', 'ownerReferences'], owners)];
    }),
  );
  return { ...draft, manifests: mapObjects(draft.manifests, (object) => repaired.get(object) ?? object) };
}
