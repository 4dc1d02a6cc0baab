import type { z } from 'zod';
import { activityRoutes } from './activity';
import { authoringRoutes } from './authoring';
import { clusterRoutes } from './clusters';
import { discussionRoutes } from './discussion';
import { draftRoutes } from './drafts';
import { editRoutes } from './edits';
import { fileRoutes } from './files';
import { findingRoutes } from './finding';
import { fleetRoutes } from './fleet';
import { manifestRoutes } from './manifests';
import { mergingRoutes } from './merging';
import { policyRoutes } from './policies';
import { porchRoutes } from './porch';
import { promotionRoutes } from './promotions';
import { removalRoutes } from './removals';
import { renderingRoutes } from './rendering';
import { repositoryRoutes } from './repositories';
import { reviewRoutes } from './review';
import { revisionRoutes } from './revisions';
import { rollBackRoutes } from './roll-back';
import { rolloutRoutes } from './rollouts';
import { systemRoutes } from './system';
import { targetRoutes } from './targets';
import { variantRoutes } from './variants';

/** The whole API by topic. Validation, the browser's types and the OpenAPI document all come from here. */
export const topics = {
  System: systemRoutes,
  Activity: activityRoutes,
  Repositories: repositoryRoutes,
  Revisions: revisionRoutes,
  Files: fileRoutes,
  Rendering: renderingRoutes,
  Merging: mergingRoutes,
  Review: reviewRoutes,
  RollBack: rollBackRoutes,
  Removals: removalRoutes,
  Finding: findingRoutes,
  Authoring: authoringRoutes,
  Discussion: discussionRoutes,
  Fleet: fleetRoutes,
  Rollouts: rolloutRoutes,
  Edits: editRoutes,
  Promotions: promotionRoutes,
  Drafts: draftRoutes,
  Variants: variantRoutes,
  Manifests: manifestRoutes,
  Targets: targetRoutes,
  Policies: policyRoutes,
  Clusters: clusterRoutes,
  Porch: porchRoutes,
};

type Intersection<Union> = (Union extends unknown ? (part: Union) => void : never) extends (whole: infer Whole) => void
  ? Whole
  : never;

export type Routes = Intersection<(typeof topics)[keyof typeof topics]>;

type Part<Key extends keyof Routes, Name extends string> =
  Routes[Key] extends Record<Name, infer Schema extends z.ZodType> ? Schema : z.ZodUndefined;

/** What a client sends. */
export type QueryOf<Key extends keyof Routes> = z.input<Part<Key, 'query'>>;
export type BodyOf<Key extends keyof Routes> = z.input<Part<Key, 'body'>>;
/** What a handler receives, with defaults filled in. */
export type ParsedQueryOf<Key extends keyof Routes> = z.output<Part<Key, 'query'>>;
export type ParsedBodyOf<Key extends keyof Routes> = z.output<Part<Key, 'body'>>;
export type AnswerOf<Key extends keyof Routes> = z.output<Part<Key, 'answer'>>;
