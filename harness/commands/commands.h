/* The commands of rmacheck. */
#ifndef HARNESS_COMMANDS_H
#define HARNESS_COMMANDS_H

#include "harness/commands/options.h"

enum status command_run(struct options *options);
enum status command_check(struct options *options);
enum status command_exec(struct options *options);
enum status command_advise(struct options *options);
enum status command_fuzz(struct options *options);
enum status command_repro(struct options *options);
enum status command_transports(struct options *options);
enum status command_list(struct options *options);
enum status command_bugs(struct options *options);
enum status command_accept(struct options *options);
enum status command_judge(struct options *options);
enum status command_audit(struct options *options);
enum status command_diff(struct options *options);
enum status command_report(struct options *options);
enum status command_leaks(struct options *options);

#endif
