import { describe, expect, it } from 'vitest';
import { readPlainScalar, readScalar } from './scalars';

describe('an unquoted scalar', () => {
  it.each([
    ['on', true],
    ['Yes', true],
    ['NO', false],
    ['n', false],
    ['~', null],
    ['', null],
    ['0755', 493],
    ['0o17', 15],
    ['0x1F', 31],
    ['-0b11', -3],
    ['1_000', 1000],
    ['1e3', 1000],
    ['.5', 0.5],
    ['089', 89],
    ['-.inf', Number.NEGATIVE_INFINITY],
    ['9007199254740993', 9007199254740993n],
  ])('%j is %s', (source, value) => {
    expect(readPlainScalar(source)).toBe(value);
  });

  it.each(['oN', 'nULL', '12:30', '1.2.3', '512Mi', '2024-01-02', '1e999', '-', '.', '0x'])('%j is text', (source) => {
    expect(readPlainScalar(source)).toBe(source);
  });
});

it('takes a quoted scalar as text, unless its tag says otherwise', () => {
  expect(readScalar({ source: 'on', style: 'double' })).toBe('on');
  expect(readScalar({ source: '5', style: 'single' }, 'tag:yaml.org,2002:int')).toBe(5);
  expect(readScalar({ source: '5', style: 'plain' }, 'tag:yaml.org,2002:str')).toBe('5');
});
