/* What a stand-in tells a user whose program knows nothing of it. */
#ifndef RESLA_API_STAND_IN_REPORT_H
#define RESLA_API_STAND_IN_REPORT_H

/* A line in the file that the environment's `variable` names, if any: the call as `format` has it, the place
 * where it ran, and why, which may be empty. */
__attribute__((format(printf, 4, 5))) void report_log(const char *variable, const char *place,
                                                      const char *why, const char *format, ...);

/* A line on stderr, the first time in a process. */
void report_once(const char *outcome, const char *why);

#endif
