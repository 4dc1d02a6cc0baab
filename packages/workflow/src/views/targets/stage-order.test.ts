import { expect, it } from 'vitest';
import { inStageOrder } from './stage-order';

it('orders environments as promotions do, and puts those that do not tell last', () => {
  const order = ['sandbox', 'dev', 'test', 'uat', 'staging', 'preprod', 'prod-2', 'prod-10', 'devon', 'edge'];
  expect(inStageOrder([...order, '', ...order].toReversed())).toEqual(order);
});
