const REASONS: Readonly<Record<number, string>> = {
  400: 'BadRequest',
  403: 'Forbidden',
  404: 'NotFound',
  405: 'MethodNotAllowed',
  409: 'Conflict',
  410: 'Gone',
  413: 'RequestEntityTooLarge',
  422: 'Invalid',
  500: 'InternalError',
};

/** A refusal, as a Kubernetes Status. */
export class Status extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(code === 500 ? `Internal error occurred: ${message}` : message);
  }

  toJSON(): object {
    const { code, message } = this;
    return { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure', message, reason: REASONS[code], code };
  }
}
