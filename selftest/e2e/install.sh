# shellcheck shell=bash
# An installed rmacheck needs nothing of the trees that it came from.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

as_a_user_without_the_trees() {
    local prefix=/mnt/prefix tree
    mount -t tmpfs none /mnt
    cp -a "stage$(sed -n 's/^prefix = //p' "$build/Makefile")" $prefix
    mkdir -m 777 /mnt/home
    mount --bind -o ro $prefix $prefix
    cd /mnt/home || exit
    for tree in "$build" "$source_dir"; do
        [ ! -d "$tree" ] || mount -t tmpfs none "$tree"
    done
    local -a user=(setpriv --reuid 65534 --regid 65534 --clear-groups env -u RMACHECK_HOME HOME=/mnt/home
        "$prefix/bin/rmacheck")
    exits 0 "${user[@]}" run --transport sm --out run c_init_finalize/empty c_put/create/lock/peer/int32
    holds "any(.findings[]; .entry // \"\" | startswith(\"$prefix\"))"
    exits 2 "${user[@]}" accept run --only leaks
    says 'not writable.*--expected DIR'
    says '^\.TH RMACHECK 1' $prefix/share/man/man1/rmacheck.1
    says '^# ' $prefix/share/doc/rmacheck/README.md
    says '^# ' $prefix/share/doc/rmacheck/docs/tutorial.md
    [ -s $prefix/share/doc/rmacheck/docs/report.png ] || fail "the picture is not installed"
}

test_moved_read_only_prefix_serves_a_user_without_root() {
    needs_root
    make -s -C "$build" install DESTDIR="$PWD/stage"
    in_namespaces as_a_user_without_the_trees
}

test_quickstart_names_the_packages_of_rpm_distributions() {
    local manager
    for manager in dnf zypper; do
        mkdir $manager
        ln -s "$(command -v cat)" "$(command -v dirname)" "$(command -v id)" $manager/
        ln -s "$(type -P false)" $manager/$manager
        exits 99 env PATH="$PWD/$manager" "$BASH" "$source_dir/quickstart"
        says "$manager install gcc glibc-devel .*expat-devel .*jansson-devel zlib-devel .*openmpi4?-devel"
        never_says '-dev( |$)'
    done
}

test_sanitizing_wrapper_links_the_program_that_has_no_mpi() {
    is_slow
    echo 'int main(void) { return 0; }' | mpi_compile -fsanitize=address -x c - || skip "needs libasan"
    "$source_dir/configure" --quiet MPICC="$(setting mpicc | sed 's/^env\( [^ ]*=[^ ]*\)* //') -fsanitize=address" MPIFC=no CFLAGS=-O0
    make -s -j2 init_finalize/c_dlopen
    ldd init_finalize/c_dlopen >libraries
    says libasan libraries
    never_says libmpi libraries
}
