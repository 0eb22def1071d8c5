# Critical: players notice now. Warning: they will, if nothing is done.
# A rate's window is shorter than its rule's `for`, so that one bad moment cannot fire the rule.
groups:
  - name: orrery
    rules:
      # While another member leads the world, OrreryMemberDown fires instead.
      - alert: OrreryDown
        expr: up{job="orrery"} == 0 unless on (world) orrery_cluster_leader{world!=""} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes."
          description: >-
            Read the daemon's log: if it could not start, the last line gives the cause. If it was
            killed for its memory, raise the limit, since a snapshot needs a second copy of the world.

      # A minute holds too few ticks to judge a world that is slower than 1 Hz. A standby ticks at
      # its leader's pace, and has OrreryStandbyLagging.
      - alert: OrreryFallingBehind
        expr: >-
          rate(orrery_ticks_total[1m]) * orrery_tick_period_seconds < 0.9
          and orrery_tick_period_seconds <= 1
          and max_over_time(orrery_paused[1m]) == 0
          unless orrery_cluster_member > orrery_cluster_leader
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} runs at {{ $value | humanizePercentage }} of its tick rate."
          description: >-
            Find the costly system with `orreryctl top`, then give the world more CPUs or fewer
            entities. At 0%, a tick is stuck in game code, and the daemon will end itself.

      - alert: OrreryTickOverruns
        expr: rate(orrery_tick_overruns_total[2m]) / rate(orrery_ticks_total[2m]) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the ticks of {{ $labels.instance }} overrun."
          description: >-
            `orreryctl trace` shows where the slowest ticks went. If no system or capture stands
            out, look for a CPU limit or a busy neighbour.

      # A light world runs on one worker by design, so imbalance matters only near the budget.
      - alert: OrreryWorkersImbalanced
        expr: >-
          avg_over_time(orrery_worker_imbalance_ratio[2m]) > 0.5
          and max without (worker) (rate(orrery_worker_busy_seconds_total[2m])) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One worker of {{ $labels.instance }} fills over half of each tick while others wait."
          description: >-
            More CPUs will not help. Find the system that runs alone with `orreryctl trace`, and
            what it waits for with `orreryctl schedule`, then split it or narrow its access.

      - alert: OrrerySystemFailing
        expr: rate(orrery_system_failures_total[2m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The system {{ $labels.system }} of {{ $labels.instance }} keeps throwing."
          description: >-
            The log has the exception. Mend the plugin, and load it with `orreryctl reload`.

      - alert: OrreryPausedByCrash
        expr: orrery_paused_by_crash == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is paused after a crash: {{ $labels.culprit }} ({{ $labels.cause }})."
          description: >-
            `orreryctl status` gives the reason, and the last run's log has a backtrace. Change the
            data, disable the system or reload the plugin, then run `orreryctl resume`.

      - alert: OrreryInputRefused
        expr: orrery_input_refused == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} refuses every {{ $labels.type }}, which keeps crashing it."
          description: >-
            The logs of the last runs have the inputs and the backtraces. Load a build that mends
            it, or run `orreryctl allow` with the type to let it in again.

      - alert: OrrerySenderSuspended
        expr: orrery_senders_suspended > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has suspended a sender whose inputs keep crashing it."
          description: >-
            `orreryctl status` names the sender, and the logs of the last runs have the inputs and
            the backtraces. Load a build that mends it, or run `orreryctl allow --sender`.

      - alert: OrreryJournalFailed
        expr: orrery_journal_failed == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot write its journal, and has paused."
          description: >-
            `orreryctl status` gives the cause. Mend the disk, then run `orreryctl resume`. Do not
            restart first, or the writes that are held back are lost.

      - alert: OrrerySnapshotsFailing
        expr: rate(orrery_snapshot_failures_total[2m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot write snapshots."
          description: >-
            The journal grows meanwhile, and so does the time to recover. The log gives the cause.
            Make room in the data directory, and confirm with `orreryctl snapshot`.

      - alert: OrreryWatchLagging
        expr: >-
          rate(orrery_watch_frames_coalesced_total[2m])
          / (rate(orrery_watch_frames_coalesced_total[2m]) + rate(orrery_watch_frames_total[2m]))
          > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Gateways of {{ $labels.instance }} miss {{ $value | humanizePercentage }} of their frames."
          description: >-
            Some gateway reads too slowly, or the daemon lacks the CPUs to encode its frames, so its
            players see a stale world. Check both, or have it ask for fewer frames or smaller views.

      - alert: OrreryWatchThrottled
        expr: >-
          rate(orrery_watch_frames_throttled_total[2m])
          / (rate(orrery_watch_frames_throttled_total[2m]) + rate(orrery_watch_frames_total[2m]))
          > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} holds back {{ $value | humanizePercentage }} of its frames."
          description: >-
            Some views cost more than the tick can spare. Give the daemon more workers, or have the
            gateways ask for fewer frames, smaller views or fewer different selectors.

      # The sum is of the streams' lives, so a resume that is refused at once, as after a restart,
      # does not count. The series begins with the first such stream, which `increase` cannot see.
      - alert: OrreryObserveCutOff
        expr: >-
          increase(orrery_rpc_duration_seconds_sum{method="Observe",code="OUT_OF_RANGE"}[10m]) > 1
          or (orrery_rpc_duration_seconds_sum{method="Observe",code="OUT_OF_RANGE"} > 1
          unless orrery_rpc_duration_seconds_sum{method="Observe",code="OUT_OF_RANGE"} offset 10m)
        labels: {severity: warning}
        annotations:
          summary: "An Observe stream of {{ $labels.instance }} fell behind the history, and was ended."
          description: >-
            Its client must start afresh, with include_existing. Make it read faster or observe
            less, or raise limits.history_bytes and limits.history_seconds.

      - alert: OrreryConnectionsRefused
        expr: increase(orrery_connections_refused_total[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refuses connections to its {{ $labels.service }} port."
          description: >-
            The port has used its share of the limit on open files. Look for a client that leaks
            connections, or raise the hard limit and restart the daemon.

      - alert: OrreryCertificateExpiring
        expr: orrery_tls_expiry_timestamp_seconds - time() < 7 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.instance }} has {{ $value | humanizeDuration }} left."
          description: >-
            Replace the files of --tls-cert and --tls-key. The daemon reads them without a restart.

      # A certificate and its key disagree for a moment while they are replaced one by one.
      - alert: OrreryAccessReloadFailed
        expr: orrery_access_reload_failed == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot use its changed certificate or tokens file."
          description: >-
            The old ones are still in force, revoked tokens included, and a restart would fail.
            Mend the file that the log names.

  # The members of one cluster share the label `world`. Those that lack it count as one cluster.
  - name: orrery-cluster
    rules:
      - alert: OrreryNoLeader
        expr: max by (world) (orrery_cluster_leader and orrery_cluster_member == 1) == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "No member of the world {{ $labels.world }} leads it."
          description: >-
            `orreryctl cluster` says what each member waits for. Bring back the coordinator, the last
            leader or a standby in sync. If they are lost for good, see --cluster-force-epoch.

      - alert: OrreryMemberDown
        expr: up{job="orrery"} == 0 and on (world) orrery_cluster_leader{world!=""} == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes, and another member leads its world."
          description: >-
            Read the daemon's log: if it could not start, the last line gives the cause.

      - alert: OrreryNoStandby
        expr: orrery_cluster_standbys_in_sync == 0 and orrery_cluster_leader == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} leads with no standby in sync, so nothing can take over."
          description: >-
            Run `orreryctl cluster` at a standby, which says why it cannot follow. With
            --cluster-require-standby, writes are refused meanwhile.

      - alert: OrreryStandbyLagging
        expr: orrery_cluster_lag_seconds > 0.25 and orrery_cluster_leader == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A standby of {{ $labels.instance }} is {{ $value | humanizeDuration }} behind."
          description: >-
            Each write waits for the standbys in sync. `orreryctl cluster` names the slow one: check
            its disk, its CPUs and the network.

      - alert: OrreryCoordinatorFailed
        expr: orrery_cluster_coordinator_failed == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot reach its coordinator."
          description: >-
            The world runs on, but the loss of any member would now stop it. `orreryctl cluster`
            gives the error of etcd or Kubernetes.

      - alert: OrreryStandbyDiverged
        expr: increase(orrery_cluster_divergences_total[30m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has computed another result than its leader."
          description: >-
            Its log names the system, which is not deterministic. The standby fetches the world
            afresh, and cannot take over meanwhile. A recovery would diverge too, so mend the plugin.

      # The epoch outlasts the restarts that reset each member's count of takeovers, and is 0 while
      # a member starts. A rolling update takes one or two.
      - alert: OrreryRepeatedTakeovers
        expr: >-
          max by (world) (orrery_cluster_epoch)
          - min_over_time((max by (world) (orrery_cluster_epoch) > 0)[15m:30s]) > 4
        labels: {severity: warning}
        annotations:
          summary: "The world {{ $labels.world }} has had {{ $value }} takeovers in 15 minutes."
          description: >-
            Look in the members' logs for crashes. If there are none, a leader stalls or its network
            does: mend that, or raise --cluster-timeout-seconds.

  - name: orrery-worlds
    rules:
      - alert: OrreryMessagesSuspended
        expr: orrery_messages_suspended == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} sends and takes no messages, since it was copied, restored or renamed."
          description: >-
            `orreryctl worlds` gives the cause. Once you are sure that the original is gone, run
            `orreryctl worlds claim`.

      - alert: OrreryWorldMismatched
        expr: orrery_worlds_mismatched > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has found another world wiped or restored, and nothing passes between them."
          description: >-
            `orreryctl worlds` names it. Give that world its own data back, or take it as it now is
            with `orreryctl worlds forget NAME`.

      - alert: OrreryMessagesWaiting
        expr: orrery_outbox_oldest_seconds > 60
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "A message of {{ $labels.instance }} has waited {{ $value | humanizeDuration }} for another world."
          description: >-
            `orreryctl worlds` names that world, and says why. Bring it back or resume it. If it is
            gone for good, run `orreryctl worlds abandon NAME`.

      - alert: OrreryOutboxNearlyFull
        expr: orrery_outbox_fullness_ratio > 0.8
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Messages of {{ $labels.instance }} for one world take {{ $value | humanizePercentage }} of their share of the outbox."
          description: >-
            Once it is full, transactions that send there are refused. Mend the world that
            `orreryctl worlds` shows as behind, or raise limits.outbox_bytes.

  - name: orrery-agones
    rules:
      - alert: OrreryAgonesFailed
        expr: orrery_agones_failed == 1
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot report to the sidecar of Agones."
          description: >-
            Agones will not allocate it, or will end it as unhealthy. See the daemon's log for the
            call that fails, and the log of the sidecar.

  # Strangers reach the players' port, so no rule is critical for what a client alone can cause.
  - name: orrery-players
    rules:
      - alert: OrreryPlayersTurnedAway
        expr: rate(orrery_player_closes_total{reason="try_later"}[2m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps telling players to try later."
          description: >-
            It is full, one address has all that it may, or it cannot admit anyone. See `orreryctl
            status` and `orreryctl sessions`, then raise limits.players or limits.players_per_address.

      - alert: OrreryPlayerLoginsFailing
        expr: >-
          sum without (reason) (rate(orrery_player_closes_total{reason="unauthenticated"}[2m]))
          / sum without (reason) (rate(orrery_player_closes_total[2m])) > 0.5
          and ignoring (reason) rate(orrery_player_closes_total{reason="unauthenticated"}[2m]) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of players' connections to {{ $labels.instance }} end for a bad token."
          description: >-
            Check that the daemon has the login service's current keys, issuer and audience. If
            it has, somebody is trying tokens.

      - alert: OrreryPlayerConnectionsFailing
        expr: increase(orrery_player_closes_total{reason="internal"}[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has closed players' connections for a failure of its own."
          description: The log has the cause.

      # Among a few players, one bad line would be over the share.
      - alert: OrreryPlayersLagging
        expr: >-
          rate(orrery_player_frames_skipped_total[2m])
          / (rate(orrery_player_frames_skipped_total[2m]) + rate(orrery_player_frames_total[2m]))
          > 0.1 and orrery_players_connected >= 20
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Players of {{ $labels.instance }} miss {{ $value | humanizePercentage }} of their frames."
          description: >-
            The network or a proxy is congested, or the daemon lacks the CPUs to encode the frames.
            Check both, or lower --players-frame-rate.

      - alert: OrreryPlayersOverBudget
        expr: >-
          rate(orrery_player_frames_over_budget_total[2m]) > 0.5 * rate(orrery_player_frames_total[2m])
          and orrery_players_connected >= 20
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Most frames of {{ $labels.instance }} do not fit its players' bandwidth."
          description: >-
            Distant entities update late. Raise --players-bandwidth-bytes, or have the game show
            less: a smaller range, fewer members or a coarser precision.

      - alert: OrreryVisibilityRuleFailing
        expr: rate(orrery_player_rule_failures_total[2m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A visibility rule of {{ $labels.instance }} keeps throwing, and so hides what it guards."
          description: >-
            The log has the exception. Mend the plugin, and load it with `orreryctl reload`.

      - alert: OrreryPlayerCertificateExpiring
        expr: orrery_player_tls_expiry_timestamp_seconds - time() < 7 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The players' certificate of {{ $labels.instance }} has {{ $value | humanizeDuration }} left."
          description: >-
            Replace the files of --players-tls-cert and --players-tls-key. The daemon reads them
            without a restart.

      - alert: OrreryPlayerReloadFailed
        expr: orrery_player_reload_failed == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot use a changed key or certificate of its players' port."
          description: >-
            The old ones are still in force, so tokens from a new key are refused, and a restart
            would fail. Mend the file that the log names.
