import { type Files, withTexts } from '@veranda/krm';
import type { Actor, ControlRepository } from '@veranda/store';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { readRecord, recordText } from './record-file';

const FILE = 'accounts.json';
const VERANDA: Actor = { name: 'Veranda', email: 'accounts@veranda.invalid' };

/** By the id of an account at the identity provider. */
const accounts = z.record(
  z.string(),
  z.object({
    /** The addresses under which it has acted here. */
    addresses: z.array(z.string()),
    /** Those that it gave without proof. They only ever keep it from approving. */
    claimed: z.array(z.string()),
  }),
);

/** The addresses that each person has gone by, so that a new address does not make an author someone else. */
export class Accounts {
  private readonly met = new LRUCache<string, Promise<void>>({ max: 10_000 });

  constructor(private readonly records: ControlRepository) {}

  meet(id: string, email: string, claimedEmail: string | undefined): Promise<void> {
    const key = JSON.stringify([id, email, claimedEmail]);
    const known = this.met.get(key);
    if (known) return known;
    const noted = this.note(id, email.toLowerCase(), (claimedEmail ?? email).toLowerCase());
    this.met.set(key, noted);
    noted.catch(() => this.met.delete(key));
    return noted;
  }

  /** Whether an address is, or was, this person's. */
  async matcherFor({ email }: Actor): Promise<(other: Actor) => boolean> {
    const own = email.toLowerCase();
    const theirs = Object.values(accountsIn(await this.records.read())).filter((it) => it.addresses.includes(own));
    const all = new Set([own, ...theirs.flatMap(({ addresses, claimed }) => [...addresses, ...claimed])]);
    return (other) => all.has(other.email.toLowerCase());
  }

  private async note(id: string, address: string, claim: string): Promise<void> {
    const withAccount = (files: Files): Files => {
      const all = accountsIn(files);
      const { addresses = [], claimed = [] } = all[id] ?? {};
      if (addresses.includes(address) && [...addresses, ...claimed].includes(claim)) return files;
      const account = {
        addresses: [...new Set([...addresses, address])],
        claimed: claim === address ? claimed : [...new Set([...claimed, claim])],
      };
      return withTexts(files, [[FILE, recordText({ ...all, [id]: account })]]);
    };
    const files = await this.records.read();
    if (withAccount(files) !== files) await this.records.update(VERANDA, 'Note the address of an account', withAccount);
  }
}

function accountsIn(files: Files): z.infer<typeof accounts> {
  return readRecord(accounts, files.get(FILE)) ?? {};
}
