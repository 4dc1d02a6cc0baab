import { z } from 'zod';
import { data } from './common';

export const overwritten = z
  .array(
    z
      .object({
        file: z.string(),
        resource: z.string().nullable().describe('Kind/name.'),
        field: z.string().describe('Empty for a whole resource.'),
        sent: data.optional().describe('Absent if what was sent lacks it.'),
        stored: data.optional().describe('Absent if the render removed it.'),
        function: z.string().nullable().describe('The function that did it; null if only Porch ran it.'),
        sources: z
          .array(
            z.object({
              name: z.string(),
              value: z.string(),
              place: z.object({ file: z.string(), line: z.int() }).optional(),
            }),
          )
          .describe('The setters or other inputs that the stored value is made from.'),
        secret: z.boolean().describe('Whether its values should be masked.'),
      })
      .meta({ id: 'Overwritten' }),
  )
  .describe('What was sent and is not stored, because the render put something else there.');
