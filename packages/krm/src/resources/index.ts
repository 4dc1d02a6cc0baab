export * from './identity';
export * from './identity-marks';
export * from './read-package';
export * from './read-resources';
