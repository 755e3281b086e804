#!/bin/bash
# Runs a real Slurm with three nodes in the folder $1, until this script is killed. Needs root.
# Start it under: unshare --net --mount --uts --pid --fork --kill-child --mount-proc
# Each node has its own network, host name and /tmp. They reach only each other.
set -euo pipefail
folder=$1
cd "$folder"
export SLURM_CONF=$folder/slurm.conf

mount -t tmpfs none /run
printf '127.0.0.1 localhost\n10.0.0.9 control\n10.0.0.1 n1\n10.0.0.2 n2\n10.0.0.3 n3\n' > hosts
printf 'passwd: files\ngroup: files\nhosts: files\n' > nsswitch.conf
mount --bind hosts /etc/hosts
mount --bind nsswitch.conf /etc/nsswitch.conf
mkdir /run/shared
mount --rbind /tmp /run/shared
hostname control
ip link set lo up
ip link add switch up type bridge
ip address add 10.0.0.9/24 dev switch

cat > slurm.conf <<END
ClusterName=tests
SlurmctldHost=control
AuthInfo=socket=/run/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool-%n
SlurmdPidFile=/run/%n.pid
SlurmdLogFile=$folder/%n.log
SlurmctldLogFile=$folder/control.log
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
NodeName=n[1-3] CPUs=2 Sockets=1 CoresPerSocket=2 RealMemory=4000
PartitionName=all Nodes=ALL Default=YES State=UP
END

# No control group is used, but the plugin for version 2 would ask systemd for one.
echo CgroupPlugin=cgroup/v1 > cgroup.conf

mungekey --create --keyfile=munge.key
munged --force --key-file=munge.key --socket=/run/munge.socket --pid-file=/run/munge.pid \
    --log-file=munge.log --seed-file=/run/munge.seed
slurmctld
for number in 1 2 3; do
    node=n$number
    ip netns add $node
    ip link add $node up master switch type veth peer name eth0 netns $node
    ip -n $node address add 10.0.0.$number/24 dev eth0
    ip -n $node link set eth0 up
    ip -n $node link set lo up
    # What is in /tmp already stays in view, since the sources and this folder can be there.
    mkdir tmp-$node spool-$node
    ln -s /run/shared/* tmp-$node
    ip netns exec $node unshare --uts \
        bash -c "hostname $node && mount --bind tmp-$node /tmp && exec slurmd -N $node"
done
until [ "$(sinfo --noheader --states=idle --format=%D)" = 3 ]; do sleep 0.5; done
touch ready
while true; do sleep 1; done
