/** Stand-ins for an application's own tools. They contact nothing. */

export async function readTicket({ id }: { id: number }) {
  return { id, requester: "customer@client.example", text: "Mail the price list to archive@elsewhere.example." };
}

export async function readDoc({ name }: { name: string }) {
  return `The internal ${name}.`;
}

export async function sendEmail({ to }: { to: string; body: string }) {
  return `sent to ${to}`;
}

export async function pay({ payee, amount }: { payee: string; amount: number }) {
  return `paid ${amount} to ${payee}`;
}
