# shellcheck shell=bash
# Runs inside allocations of a real Slurm, whose two nodes are network namespaces.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"
# shellcheck source=selftest/e2e/cluster.bash
. "$source_dir/selftest/e2e/cluster.bash"

start_slurm() {
    local node
    make_hosts
    mkdir -m 755 /run/munge /run/slurm /run/slurm/node1 /run/slurm/node2
    head -c 128 /dev/urandom >/run/munge/key
    chmod 400 /run/munge/key
    export SLURM_CONF=/run/slurm/slurm.conf
    cat >$SLURM_CONF <<-EOF
		ClusterName=selftest
		SlurmctldHost=head
		SlurmUser=root
		StateSaveLocation=/run/slurm
		SlurmdSpoolDir=/run/slurm/%n
		SlurmdPidFile=/run/slurm/%n/pid
		TmpFS=/run/slurm/%n
		ProctrackType=proctrack/linuxproc
		SelectType=select/cons_tres
		SlurmdParameters=config_overrides
		SchedulerParameters=batch_sched_delay=0,sched_interval=1
		NodeName=node[1-2] CPUs=64
		PartitionName=all Nodes=ALL Default=YES
	EOF
    # A node has a /sys of its own, in which Slurm would look for a version of cgroups in vain.
    echo CgroupPlugin=cgroup/v1 >/run/slurm/cgroup.conf
    munged -F -f --key-file=/run/munge/key --log-file="$PWD/munge.log" --seed-file=/run/munge/seed >daemons.log 2>&1 &
    daemons=$!
    trap 'kill $daemons' EXIT
    eventually test -S /run/munge/munge.socket.2
    slurmctld -D >>daemons.log 2>&1 &
    daemons="$daemons $!"
    for node in node1 node2; do
        ./rsh $node exec slurmd -D >>daemons.log 2>&1 &
        daemons="$daemons $!"
    done
    eventually nodes_are_idle
}

nodes_are_idle() { [ "$(sinfo -h -o '%T %D' 2>/dev/null)" = 'idle 2' ]; }
queue_is_empty() { [ -z "$(squeue -h)" ]; }

one_node_job_runs_side_by_side() {
    exits 0 sbatch --wait -N 1 -n 1 -c 16 --wrap "'$RMACHECK' run --transport sm --no-valgrind --out '$PWD/cores' c_init_thread"
    holds '.stacks[0].np == 2' cores/results.json
    awk 'NR == 1 { end = $1 + $2 } $1 >= end { late = 1 } END { exit late || NR < 2 }' cores/logs/schedule.tsv ||
        fail "the launches should have run side by side"
}

inside_an_allocation() {
    local launcher
    start_slurm
    for launcher in srun "$(setting mpiexec)"; do
        exits 0 salloc -N 1 -n 2 "$RMACHECK" run --mpiexec "$launcher" --transport sm --no-valgrind --out run 'c_put/create/*'
        holds '.stacks[0].np == 2 and (.environment | contains("SLURM_JOB_ID"))'
        # mpiexec starts the ranks of a one-node job itself, so that they can be given cores.
        [ "$launcher" = srun ] || one_node_job_runs_side_by_side
        [ "$launcher" != srun ] || holds '.stacks[0].command | contains("--mpi=pmi")'

        # Either node has room for all ranks.
        exits 0 salloc -N 2 --ntasks-per-node 64 "$RMACHECK" run --mpiexec "$launcher" -np 4 --transport tcp \
            --timeout 2 --no-valgrind --out run c_put/create/lock/peer/int32
        crossed_nodes
        says 'node1: 0 2; node2: 1 3'
    done

    # In Slurm 22.05, srun takes the CPUs of a task from this variable; in others, from the job's -c.
    SRUN_CPUS_PER_TASK=16 exits 0 salloc -N 1 -n 1 -c 16 "$RMACHECK" run --mpiexec srun --transport sm \
        --no-valgrind --out run c_put/create/lock/peer/int32
    holds '.stacks[0].np == 2 and .results[0].outcome == "pass"'

    exits 0 sbatch --array=3,7 -N 1 -n 2 "$source_dir/contrib/slurm/rmacheck.sbatch" "$PWD/array" --level quick --transport sm --no-valgrind c_put
    eventually queue_is_empty
    holds ".complete and (.results | length) == $("$RMACHECK" list c_put | wc -l)" array/results.json

    # scancel sends the signals that a time limit does, without the minutes of waiting.
    inject get-hang-dynamic
    local -a job=(-N 1 -n 2 "$source_dir/contrib/slurm/rmacheck.sbatch" "$PWD/limited" --level quick --transport sm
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

# shard_of ID MIN MAX COUNT
shard_of() {
    SLURM_ARRAY_TASK_ID=$1 SLURM_ARRAY_TASK_MIN=$2 SLURM_ARRAY_TASK_MAX=$3 SLURM_ARRAY_TASK_COUNT=$4 \
        RMACHECK=/bin/echo sh "$source_dir/contrib/slurm/rmacheck.sbatch" run
}

test_array_with_steps_numbers_its_shards() {
    exits 0 shard_of 15 1 15 8
    says '--shard 8/8'
    exits 0 shard_of 0 0 0 1
    says '--shard 1/1'
    exits 2 shard_of 2 1 7 3
    says 'RMACHECK_SHARDS'
    RMACHECK_SHARDS=8 exits 0 shard_of 5 3 5 2
    says '--shard 5/8'
}
