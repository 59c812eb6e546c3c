# shellcheck shell=bash
# Runs inside allocations of a real Slurm, which lives in namespaces of its own.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

start_slurm() {
    mount -t tmpfs none /run
    hostname localhost
    mkdir -m 755 /run/munge /run/slurm
    head -c 128 /dev/urandom >/run/munge/key
    chmod 400 /run/munge/key
    export SLURM_CONF=/run/slurm/slurm.conf
    cat >$SLURM_CONF <<-EOF
		ClusterName=selftest
		SlurmctldHost=localhost(127.0.0.1)
		SlurmUser=root
		StateSaveLocation=/run/slurm
		SlurmdSpoolDir=/run/slurm
		ProctrackType=proctrack/linuxproc
		SelectType=select/cons_tres
		SlurmdParameters=config_overrides
		SchedulerParameters=batch_sched_delay=0,sched_interval=1
		CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
		NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
		PartitionName=all Nodes=ALL Default=YES
	EOF
    # Slurm resolves no address unless an interface other than loopback has one.
    ip link add spare0 type veth peer name spare1
    ip address add 10.77.0.9/24 dev spare0
    munged -F -f --key-file=/run/munge/key --log-file="$PWD/munge.log" --seed-file=/run/munge/seed >daemons.log 2>&1 &
    daemons=$!
    trap 'kill $daemons' EXIT
    eventually test -S /run/munge/munge.socket.2
    slurmctld -D >>daemons.log 2>&1 &
    daemons="$daemons $!"
    slurmd -D >>daemons.log 2>&1 &
    daemons="$daemons $!"
    eventually node_is_idle
}

node_is_idle() { [ "$(sinfo -h -o %T 2>/dev/null)" = idle ]; }
queue_is_empty() { [ -z "$(squeue -h)" ]; }

inside_an_allocation() {
    local launcher
    start_slurm
    for launcher in srun "$(setting mpiexec)"; do
        exits 0 salloc -n 2 "$RMACHECK" run --mpiexec "$launcher" --transport sm --no-valgrind --out run 'c_put/create/*'
        holds '.stacks[0].np == 2 and (.environment | contains("SLURM_JOB_ID"))'
        [ "$launcher" != srun ] || holds '.stacks[0].command | contains("--mpi=pmi")'
    done

    exits 0 sbatch --array=1-2 -n 2 "$source_dir/contrib/slurm/rmacheck.sbatch" "$PWD/array" --level quick --transport sm --no-valgrind c_put
    eventually queue_is_empty
    holds ".complete and (.results | length) == $("$RMACHECK" list c_put | wc -l)" array/results.json

    # scancel sends the signals that a time limit does, without the minutes of waiting.
    inject get-hang-dynamic
    local -a job=(-n 2 "$source_dir/contrib/slurm/rmacheck.sbatch" "$PWD/limited" --level quick --transport sm
        --no-valgrind "${fault[@]}" 'c_get/{create,dynamic,shared}/lock/peer/int32')
    sbatch --parsable "${job[@]}" --timeout 100 >job
    eventually has_results limited
    scancel "$(cat job)"
    eventually queue_is_empty
    holds '.complete == false and (.results | length) == 1' limited/results.json
    sbatch "${job[@]}" --timeout 2
    eventually queue_is_empty
    holds '.complete and (.results | length) == 3' limited/results.json
}

test_srun_mpiexec_arrays_and_jobs_that_are_ended() {
    needs slurmctld slurmd munged sbatch
    needs_root
    in_namespaces inside_an_allocation
}
