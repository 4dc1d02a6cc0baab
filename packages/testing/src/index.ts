export * from './api-relay';
export * from './api-server';
export { Checkout, pushEdit } from './checkout';
export * from './corpus-packages';
export { freePorts } from './daemon';
export * from './git';
export * from './gitea';
export * from './requirements';
export * from './scratch';
