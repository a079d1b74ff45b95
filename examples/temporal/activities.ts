export interface Payment {
  payee: string;
  amount: number;
  key: string;
}

/** A stand-in for a payment provider. It contacts nothing. */
export async function pay({ payee, amount, key }: Payment): Promise<string> {
  console.log(`paid ${amount} to ${payee} (${key})`);
  return `receipt-${key}`;
}
