export * from './download';
export * from './policy';
