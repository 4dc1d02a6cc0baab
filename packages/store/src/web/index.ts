export * from './download';
export * from './policy';
export * from './trusting';
