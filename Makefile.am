ACLOCAL_AMFLAGS = -I m4
## For check-TESTS, below.
AUTOMAKE_OPTIONS = -Wno-override
AM_CPPFLAGS = -I$(srcdir) $(MPI_CPPFLAGS)
AM_CFLAGS = $(WARNING_CFLAGS)
ARFLAGS = cr

noinst_LIBRARIES =
CLEANFILES =
EXTRA_DIST = CONTRIBUTING.md NEWS README.md quickstart build-aux/check-driver build-aux/check-run contrib docs expected \
	reproducers

include common/common.am
include support/support.am
include layer/layer.am
include harness/harness.am
include selftest/selftest.am

## Installing. Everything but a link in bindir goes into one directory, which can be moved whole.
## With --program-suffix=-mpich, the link, the directory and the manual page all take the suffix.

installed_name = $(shell echo rmacheck | sed '@program_transform_name@')
homedir = $(libexecdir)/$(installed_name)
transform = s,x,x,

## The manual goes into docdir, with the links between its pages intact. Builds for several libraries
## can share a prefix, so the default docdir takes the suffix too.
manualdir = $(patsubst %/$(PACKAGE_TARNAME),%/$(installed_name),$(docdir))
manual_pages = $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/docs/*.md $(srcdir)/docs/*.png $(srcdir)/docs/*/*.*))
nobase_manual_DATA = CONTRIBUTING.md NEWS README.md $(manual_pages)

if HAVE_HARNESS
install-data-hook:
	$(call settings,src) >'$(DESTDIR)$(homedir)/harness/rmacheck.conf'
	rm -rf '$(DESTDIR)$(homedir)/src'
	for file in $$(cd $(srcdir) && find common expected reproducers support onesided init_finalize \
	               -name '*.expected' -o -name '*.[ch]' -o -iname '*.f90' -o -name '*.inc'); do \
	  $(MKDIR_P) '$(DESTDIR)$(homedir)/src'/$$(dirname $$file) && \
	  $(INSTALL_DATA) $(srcdir)/$$file '$(DESTDIR)$(homedir)/src'/$$file || exit; \
	done
	$(INSTALL_DATA) config.h '$(DESTDIR)$(homedir)/config.h'
	chmod 644 '$(DESTDIR)$(homedir)/harness/rmacheck.conf'
	$(MKDIR_P) '$(DESTDIR)$(bindir)' '$(DESTDIR)$(mandir)/man1'
	ln -sfr '$(DESTDIR)$(homedir)/harness/rmacheck' '$(DESTDIR)$(bindir)/$(installed_name)'
	$(INSTALL_DATA) $(srcdir)/docs/rmacheck.1 '$(DESTDIR)$(mandir)/man1/$(installed_name).1'
endif

uninstall-local:
	rm -rf '$(DESTDIR)$(homedir)/src'
	rm -f '$(DESTDIR)$(homedir)/config.h' '$(DESTDIR)$(homedir)/harness/rmacheck.conf'
	rm -f '$(DESTDIR)$(bindir)/$(installed_name)' '$(DESTDIR)$(mandir)/man1/$(installed_name).1'

AM_DISTCHECK_CONFIGURE_FLAGS = MPICC='$(MPICC)' MPIEXEC='$(MPIEXEC)'

## make check. Automake's unit is a transport: those in TRANSPORTS; or else the one that
## MPIEXEC_FLAGS or the environment describes, under the name "given"; or else all that are defined.

flags_choose = $(filter -mca --mca --transport --transport=% FI_PROVIDER=%,$(MPIEXEC_FLAGS) $(RMACHECK_FLAGS))
comma = ,
chosen = $(or $(strip $(subst $(comma), ,$(TRANSPORTS))),$(if $(strip $(flags_choose) $(FI_PROVIDER) $(OMPI_MCA_pml) \
	$(OMPI_MCA_btl) $(OMPI_MCA_mtl) $(OMPI_MCA_osc)),given))
checked_transports = $(or $(chosen),$(shell cat check/transports.list 2>/dev/null))

check_DATA = check/transports.list
TESTS = $(transport_tests)
TEST_EXTENSIONS = .transport
TRANSPORT_LOG_DRIVER = $(SHELL) $(srcdir)/build-aux/check-driver
AM_TESTS_ENVIRONMENT = export RMACHECK=harness/rmacheck CHECK_NAMED='$(chosen)' \
	CHECK_TRANSPORTS='$(checked_transports)';

## Automake calls a run of no tests a success: "make recheck" with other variables than the failed
## "make check" had, say. The log is named as a file, because a rule for $(TEST_SUITE_LOG) here
## would replace Automake's own.
.PHONY: check-not-empty
test-suite.log: check-not-empty
check-not-empty: $(TEST_LOGS)
	@grep -qsE '^:test-result: (PASS|FAIL|ERROR)' /dev/null $(TEST_LOGS:.log=.trs) || { \
	  echo 'NOTHING WAS TESTED. "make recheck" repeats only transports that failed, and needs the' \
	    'TRANSPORTS, MPIEXEC_FLAGS and environment that "make check" had.' >&2; exit 1; }

## As Automake's own rule, but it ends with the summary of all transports, whether or not one failed.
check-TESTS: $(check_DATA)
	@rm -f $(RECHECK_LOGS) $(RECHECK_LOGS:.log=.trs) $(TEST_SUITE_LOG) check/summary.txt
	@$(MAKE) $(AM_MAKEFLAGS) $(TEST_SUITE_LOG); status=$$?; \
	  [ ! -f check/summary.txt ] || { echo; cat check/summary.txt; }; exit $$status

.PRECIOUS: check/%.transport
check/%.transport: check-run
	@touch $@

## Under "make recheck", TEST_LOGS has only the transports that failed.
.PHONY: check-run
check-run:
	@$(MKDIR_P) check && $(AM_TESTS_ENVIRONMENT) $(SHELL) $(srcdir)/build-aux/check-run $(TEST_LOGS)

if HAVE_HARNESS
check/transports.list: harness/rmacheck$(EXEEXT) harness/rmacheck.conf support/probe$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) check && harness/rmacheck transports --names >$@.tmp && mv $@.tmp $@
else
check/transports.list:
	@echo 'make check needs the harness, which needs expat, jansson and zlib; see the end of configure.' >&2
	@exit 1
endif

clean-local:
	rm -rf check selftest/work
