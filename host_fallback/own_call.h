/* What resla_is_calling_lapack answers. */
#ifndef RESLA_HOST_FALLBACK_OWN_CALL_H
#define RESLA_HOST_FALLBACK_OWN_CALL_H

/* These enclose every call to a routine that libresla_lapack defines, which would otherwise come back to
 * Resla. */
void own_call_begin(void);
void own_call_end(void);

#endif
