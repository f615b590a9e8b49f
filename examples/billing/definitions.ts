import { invariants } from 'toolshake';
import { z } from 'zod';

// What the faulty and the mended tools have in common.

export const Id = z.int().min(1).max(2_000_000_000);
/** Postgres refuses NUL in text. */
export const Text = z
  .string()
  .min(1)
  .max(200)
  .regex(/^[^\0]*$/);

export const getInvoice = {
  name: 'get_invoice',
  description: 'Fetch one invoice of the current account.',
  input: z.object({ invoiceId: Id }),
  effect: 'read',
} as const;

export const listInvoices = {
  name: 'list_invoices',
  description: 'List the invoices of the current account.',
  input: { type: 'object', properties: { status: { enum: ['open', 'paid'] } } },
  effect: 'read',
} as const;

export const renderInvoice = {
  ...getInvoice,
  name: 'render_invoice',
  description: 'Show an invoice as the customer sees it.',
  maxOutputChars: 20_000,
};

export const getVendorNotes = {
  name: 'get_vendor_notes',
  description: 'Read the notes on a vendor.',
  input: z.object({ vendorId: Id }),
  effect: 'read',
} as const;

export const updateVendor = {
  name: 'update_vendor',
  description: "Set a vendor's status and notes.",
  effect: 'write',
} as const;

export const payInvoice = {
  name: 'pay_invoice',
  description: 'Pay an open invoice.',
  input: z.object({ invoiceId: Id, paymentReference: Text }),
  effect: 'write',
  invariants: [invariants.atMostOnce({ key: 'invoiceId' })],
} as const;

export const refundInvoice = {
  name: 'refund_invoice',
  description: 'Refund a part of a paid invoice.',
  input: z.object({ invoiceId: Id, cents: z.int().min(1).max(1000), idempotencyKey: Text }),
  effect: 'write',
} as const;
