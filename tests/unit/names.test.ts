import { expect, test } from 'vitest';
import { findByName, findTable, pairNames, pairTables } from '@/lib/core/names';

const x = (length) => 'x'.repeat(length);
const tables = (home, ...labels) =>
  labels.map((label) => {
    const [name, schema = home] = label.split('.').reverse();
    return { schema, name, label, isView: false };
  });

test.each([
  ['order_id', ['OrderId', 'order_id'], 'order_id'],
  ['order_id', ['OrderId', 'order'], 'OrderId'],
  ['order_id', ['OrderId', 'ORDERID'], undefined],
  ['order id', ['order_id'], undefined],
])('the name %s among %j finds %s', (name, names, found) => {
  expect(findByName(name, names, String)).toBe(found);
});

test.each([
  [['a_b', 'c'], ['AB', 'd'], { a_b: 'AB' }],
  [['ab', 'a_b'], ['a_b'], { a_b: 'a_b' }],
  [['ab', 'a_b'], ['a_b', 'AB'], { a_b: 'a_b', ab: 'AB' }],
  [['ab', 'a_b'], ['AB'], {}],
  [['ab'], ['AB', 'a_b'], {}],
  [
    ['Unit Price ($)', 'Prénom', 'e-mail'],
    ['unit_price____', 'prenom', 'e_mail'],
    { 'Unit Price ($)': 'unit_price____', Prénom: 'prenom', 'e-mail': 'e_mail' },
  ],
  [['a b', 'AB'], ['a_b'], { AB: 'a_b' }],
  [['price $', 'price %'], ['price_'], {}],
  [['%'], ['#'], {}],
  [[x(64)], [x(63)], { [x(64)]: x(63) }],
  [[x(63)], [x(64)], { [x(63)]: x(64) }],
  [[x(64)], [x(62)], {}],
  [[`${x(63)}a`, `${x(63)}b`], [x(63)], {}],
  [['я'.repeat(40)], ['я'.repeat(31)], { ['я'.repeat(40)]: 'я'.repeat(31) }],
  [['я'.repeat(40)], ['я'.repeat(30)], {}],
  [[`A${x(30)}B${x(31)}`], [`a${x(30)}_b${x(30)}`], { [`A${x(30)}B${x(31)}`]: `a${x(30)}_b${x(30)}` }],
])('%j and %j pair as %j', (sources, targets, pairs) => {
  expect(Object.fromEntries(pairNames(sources, targets))).toEqual(pairs);
});

test.each([
  ['orders', 'orders'],
  ['public.orders', 'orders'],
  ['ORDERS', 'orders'],
  ['Sales.Orders', 'sales.orders'],
  ['leads', 'sales.leads'],
  ['notes', undefined],
  ['other.orders', undefined],
])('the table name %s finds %s', (name, label) => {
  expect(
    findTable(name, tables('public', 'orders', 'sales.orders', 'sales.leads', 'sales.notes', 'hr.notes'))
      ?.label,
  ).toBe(label);
});

test.each([
  [['OrderLines'], ['order_lines'], { OrderLines: 'order_lines' }],
  [['Order Lines', x(64)], ['order_lines', x(63)], { 'Order Lines': 'order_lines', [x(64)]: x(63) }],
  [['old.a'], ['old_a', 'a'], { 'old.a': 'a' }],
  [['a'], ['old.a', 'a'], { a: 'a' }],
  [['a'], ['old.a', 'shop.a'], { a: 'shop.a' }],
  [['a'], ['old.a'], { a: 'old.a' }],
  [['a'], ['old.a', 'new.a'], {}],
  [['x.a', 'y.a'], ['a'], {}],
  [['a', 'x.a'], ['a'], { a: 'a' }],
])('the tables %j and %j pair as %j', (sources, targets, expected) => {
  const pairs = pairTables(tables('shop', ...sources), tables('public', ...targets));
  expect(Object.fromEntries([...pairs].map(([source, { label }]) => [source, label]))).toEqual(expected);
});
