# promtool test rules docker/prometheus/alerts_test.yml
# Each instance is named for its case. A test lists all that fires, so the others must be quiet.
rule_files: [alerts.yml]
evaluation_interval: 30s

tests:
  - name: a daemon that stays down fires, and a restart does not
    interval: 30s
    input_series:
      - {series: 'up{job="orrery",instance="dead"}', values: 1 0x9}
      - {series: 'up{job="orrery",instance="restarting"}', values: 1x8 0 0}
      - {series: 'up{job="other",instance="stranger"}', values: 0x10}
    promql_expr_test:
      - expr: &firing count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="OrreryDown",instance="dead"}', value: 1}

  - name: a slow or stuck world fires, and one that is paused or meant to be slow does not
    interval: 30s
    input_series:
      - {series: 'orrery_ticks_total{instance="slow"}', values: 0+1200x10}
      - {series: 'orrery_ticks_total{instance="stuck"}', values: 900x10}
      - {series: 'orrery_ticks_total{instance="at 20 Hz"}', values: 0+600x10}
      - {series: 'orrery_ticks_total{instance="paused"}', values: 900x10}
      - {series: 'orrery_ticks_total{instance="turn-based"}', values: 3x10}
      - {series: 'orrery_tick_period_seconds{instance="slow"}', values: 0.0166x10}
      - {series: 'orrery_tick_period_seconds{instance="stuck"}', values: 0.0166x10}
      - {series: 'orrery_tick_period_seconds{instance="at 20 Hz"}', values: 0.05x10}
      - {series: 'orrery_tick_period_seconds{instance="paused"}', values: 0.0166x10}
      - {series: 'orrery_tick_period_seconds{instance="turn-based"}', values: 600x10}
      - {series: 'orrery_paused{instance="slow"}', values: 0x10}
      - {series: 'orrery_paused{instance="stuck"}', values: 0x10}
      - {series: 'orrery_paused{instance="at 20 Hz"}', values: 0x10}
      - {series: 'orrery_paused{instance="paused"}', values: 1x10}
      - {series: 'orrery_paused{instance="turn-based"}', values: 0x10}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="OrreryFallingBehind",instance="slow"}', value: 1}
          - {labels: '{alertname="OrreryFallingBehind",instance="stuck"}', value: 1}

  - name: steady overruns fire, and rare ones or one burst do not
    interval: 30s
    input_series:
      - {series: 'orrery_tick_overruns_total{instance="steady"}', values: 0+90x20}
      - {series: 'orrery_tick_overruns_total{instance="rare"}', values: 0+9x20}
      - {series: 'orrery_tick_overruns_total{instance="burst"}', values: 0x17 900x2}
      - {series: 'orrery_ticks_total{instance="steady"}', values: 0+1800x20}
      - {series: 'orrery_ticks_total{instance="rare"}', values: 0+1800x20}
      - {series: 'orrery_ticks_total{instance="burst"}', values: 0+1800x20}
    alert_rule_test:
      - alertname: OrreryTickOverruns
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: steady, severity: warning}
            exp_annotations:
              summary: 5% of the ticks of steady overrun.
              description: >-
                `orreryctl trace` shows where the slowest ticks went. If no system or capture stands
                out, look for a CPU limit or a busy neighbour.

  - name: imbalance fires in a busy world alone
    interval: 30s
    input_series:
      - {series: 'orrery_worker_imbalance_ratio{instance="lopsided"}', values: 1.2x30}
      - {series: 'orrery_worker_imbalance_ratio{instance="light"}', values: 2x30}
      - {series: 'orrery_worker_imbalance_ratio{instance="even"}', values: 0.05x30}
      - {series: 'orrery_worker_busy_seconds_total{instance="lopsided",worker="0"}', values: 0+20x30}
      - {series: 'orrery_worker_busy_seconds_total{instance="lopsided",worker="1"}', values: 0+5x30}
      - {series: 'orrery_worker_busy_seconds_total{instance="light",worker="0"}', values: 0+1x30}
      - {series: 'orrery_worker_busy_seconds_total{instance="light",worker="1"}', values: 0x30}
      - {series: 'orrery_worker_busy_seconds_total{instance="even",worker="0"}', values: 0+21x30}
      - {series: 'orrery_worker_busy_seconds_total{instance="even",worker="1"}', values: 0+20x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="OrreryWorkersImbalanced",instance="lopsided"}', value: 1}

  - name: systems and snapshots that keep failing fire, and one failure does not
    interval: 30s
    input_series:
      - {series: 'orrery_system_failures_total{instance="always",system="steer"}', values: 0+1800x20}
      - {series: 'orrery_system_failures_total{instance="once",system="steer"}', values: 0x17 1x2}
      - {series: 'orrery_snapshot_failures_total{instance="always"}', values: 0+3x20}
      - {series: 'orrery_snapshot_failures_total{instance="once"}', values: 0x17 1x2}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="OrrerySystemFailing",instance="always"}', value: 1}
          - {labels: '{alertname="OrrerySnapshotsFailing",instance="always"}', value: 1}

  - name: a pause after a crash fires at once, and so do a refused input and a suspended sender, until they are mended
    interval: 30s
    input_series:
      - {series: 'orrery_paused_by_crash{instance="crashed",culprit="burn"}', values: 0 0 1}
      - {series: 'orrery_paused_by_crash{instance="resumed",culprit="burn"}', values: 1 1 0}
      - {series: 'orrery_input_refused{instance="poisoned",type="Split"}', values: 0 0 1}
      - {series: 'orrery_input_refused{instance="allowed",type="Split"}', values: 1 1 0}
      - {series: 'orrery_senders_suspended{instance="harried"}', values: 0 0 2}
      - {series: 'orrery_senders_suspended{instance="forgiving"}', values: 1 1 0}
    promql_expr_test:
      - expr: *firing
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="OrreryPausedByCrash",instance="crashed"}', value: 1}
          - {labels: '{alertname="OrreryInputRefused",instance="poisoned"}', value: 1}
          - {labels: '{alertname="OrrerySenderSuspended",instance="harried"}', value: 1}

  - name: a failed journal fires at once, until it is mended
    interval: 30s
    input_series:
      - {series: 'orrery_journal_failed{instance="full"}', values: 0 0 1}
      - {series: 'orrery_journal_failed{instance="mended"}', values: 1 1 0}
    promql_expr_test:
      - expr: *firing
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="OrreryJournalFailed",instance="full"}', value: 1}

  - name: one stalled gateway of five fires, and a few missed frames or no gateways do not
    interval: 30s
    input_series:
      - {series: 'orrery_watch_frames_total{instance="stalled"}', values: 0+2400x20}
      - {series: 'orrery_watch_frames_total{instance="jittery"}', values: 0+2970x20}
      - {series: 'orrery_watch_frames_total{instance="unwatched"}', values: 0x20}
      - {series: 'orrery_watch_frames_coalesced_total{instance="stalled"}', values: 0+600x20}
      - {series: 'orrery_watch_frames_coalesced_total{instance="jittery"}', values: 0+30x20}
      - {series: 'orrery_watch_frames_coalesced_total{instance="unwatched"}', values: 0x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="OrreryWatchLagging",instance="stalled"}', value: 1}

  - name: a fifth of the frames held back fires, and a few do not
    interval: 30s
    input_series:
      - {series: 'orrery_watch_frames_total{instance="costly"}', values: 0+2400x20}
      - {series: 'orrery_watch_frames_total{instance="jittery"}', values: 0+2970x20}
      - {series: 'orrery_watch_frames_throttled_total{instance="costly"}', values: 0+600x20}
      - {series: 'orrery_watch_frames_throttled_total{instance="jittery"}', values: 0+30x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="OrreryWatchThrottled",instance="costly"}', value: 1}

  - name: an Observe stream that is cut off fires, the first too, and a refused resume does not
    interval: 1m
    input_series:
      - series: orrery_rpc_duration_seconds_sum{instance="first",method="Observe",code="OUT_OF_RANGE"}
        values: _x18 75x2
      - series: orrery_rpc_duration_seconds_sum{instance="again",method="Observe",code="OUT_OF_RANGE"}
        values: 75x17 150x2
      - series: orrery_rpc_duration_seconds_sum{instance="long ago",method="Observe",code="OUT_OF_RANGE"}
        values: 75x20
      - series: orrery_rpc_duration_seconds_sum{instance="resume",method="Observe",code="OUT_OF_RANGE"}
        values: _x18 0.002+0.002x2
      - series: orrery_rpc_duration_seconds_sum{instance="hung up",method="Observe",code="CANCELLED"}
        values: 0+75x20
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="OrreryObserveCutOff",instance="first"}', value: 1}
          - {labels: '{alertname="OrreryObserveCutOff",instance="again"}', value: 1}

  - name: refused connections fire until they have stopped for a while
    interval: 1m
    input_series:
      - {series: 'orrery_connections_refused_total{instance="full",service="grpc"}', values: 0x8 5 9}
      - {series: 'orrery_connections_refused_total{instance="recovered",service="grpc"}', values: 0 9x9}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="OrreryConnectionsRefused",instance="full"}', value: 1}

  # The clock of these tests starts at Unix time 0.
  - name: a certificate fires in its last week, and so does a file that stays unusable
    interval: 1m
    input_series:
      - {series: 'orrery_tls_expiry_timestamp_seconds{instance="six days"}', values: 518400x5}
      - {series: 'orrery_tls_expiry_timestamp_seconds{instance="eight days"}', values: 691200x5}
      - {series: 'orrery_tls_expiry_timestamp_seconds{instance="expired"}', values: 60x5}
      - {series: 'orrery_access_reload_failed{instance="broken"}', values: 0 1x4}
      - {series: 'orrery_access_reload_failed{instance="rotating"}', values: 0x4 1}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="OrreryCertificateExpiring",instance="six days"}', value: 1}
          - {labels: '{alertname="OrreryCertificateExpiring",instance="expired"}', value: 1}
          - {labels: '{alertname="OrreryAccessReloadFailed",instance="broken"}', value: 1}

  - name: players that are turned away for minutes fire, and so does one internal failure
    interval: 30s
    input_series:
      - {series: 'orrery_player_closes_total{instance="full",reason="try_later"}', values: 0+5x20}
      - {series: 'orrery_player_closes_total{instance="one rush",reason="try_later"}', values: 0x17 500x2}
      - {series: 'orrery_player_closes_total{instance="busy",reason="left"}', values: 0+500x20}
      - {series: 'orrery_player_closes_total{instance="faulty",reason="internal"}', values: 0x17 1x2}
      - {series: 'orrery_player_closes_total{instance="long ago",reason="internal"}', values: 0 1x19}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="OrreryPlayersTurnedAway",instance="full"}', value: 1}
          - {labels: '{alertname="OrreryPlayerConnectionsFailing",instance="faulty"}', value: 1}

  - name: bad tokens fire when they are most of the traffic, and more than a trickle
    interval: 30s
    input_series:
      - {series: 'orrery_player_closes_total{instance="wrong key",reason="unauthenticated"}', values: 0+30x20}
      - {series: 'orrery_player_closes_total{instance="wrong key",reason="left"}', values: 0+5x20}
      - {series: 'orrery_player_closes_total{instance="popular",reason="unauthenticated"}', values: 0+30x20}
      - {series: 'orrery_player_closes_total{instance="popular",reason="left"}', values: 0+300x20}
      - {series: 'orrery_player_closes_total{instance="trickle",reason="unauthenticated"}', values: 0+1x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="OrreryPlayerLoginsFailing",instance="wrong key"}', value: 1}

  - name: frames that a crowd misses or cannot fit fire, and a few frames or one player's do not
    interval: 30s
    input_series:
      - {series: 'orrery_players_connected{instance="congested"}', values: 100x30}
      - {series: 'orrery_players_connected{instance="crowded"}', values: 100x30}
      - {series: 'orrery_players_connected{instance="healthy"}', values: 100x30}
      - {series: 'orrery_players_connected{instance="alone"}', values: 1x30}
      - {series: 'orrery_player_frames_total{instance="congested"}', values: 0+48000x30}
      - {series: 'orrery_player_frames_total{instance="crowded"}', values: 0+60000x30}
      - {series: 'orrery_player_frames_total{instance="healthy"}', values: 0+59000x30}
      - {series: 'orrery_player_frames_total{instance="alone"}', values: 0+300x30}
      - {series: 'orrery_player_frames_skipped_total{instance="congested"}', values: 0+12000x30}
      - {series: 'orrery_player_frames_skipped_total{instance="healthy"}', values: 0+1000x30}
      - {series: 'orrery_player_frames_skipped_total{instance="alone"}', values: 0+300x30}
      - {series: 'orrery_player_frames_over_budget_total{instance="crowded"}', values: 0+40000x30}
      - {series: 'orrery_player_frames_over_budget_total{instance="healthy"}', values: 0+6000x30}
      - {series: 'orrery_player_frames_over_budget_total{instance="alone"}', values: 0+300x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="OrreryPlayersLagging",instance="congested"}', value: 1}
          - {labels: '{alertname="OrreryPlayersOverBudget",instance="crowded"}', value: 1}

  - name: a visibility rule that keeps throwing fires, and one exception does not
    interval: 30s
    input_series:
      - {series: 'orrery_player_rule_failures_total{instance="always"}', values: 0+600x20}
      - {series: 'orrery_player_rule_failures_total{instance="once"}', values: 0x17 1x2}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="OrreryVisibilityRuleFailing",instance="always"}', value: 1}

  - name: the players' certificate fires in its last week, and so does a file that stays unusable
    interval: 1m
    input_series:
      - {series: 'orrery_player_tls_expiry_timestamp_seconds{instance="six days"}', values: 518400x5}
      - {series: 'orrery_player_tls_expiry_timestamp_seconds{instance="eight days"}', values: 691200x5}
      - {series: 'orrery_player_reload_failed{instance="broken"}', values: 0 1x4}
      - {series: 'orrery_player_reload_failed{instance="rotating"}', values: 0x4 1}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="OrreryPlayerCertificateExpiring",instance="six days"}', value: 1}
          - {labels: '{alertname="OrreryPlayerReloadFailed",instance="broken"}', value: 1}

  - name: a world with no leader fires, and one that has just had a takeover or runs alone does not
    interval: 30s
    input_series:
      - {series: 'orrery_cluster_member{instance="a",world="headless"}', values: 1x10}
      - {series: 'orrery_cluster_member{instance="b",world="headless"}', values: 1x10}
      - {series: 'orrery_cluster_member{instance="c",world="led"}', values: 1x10}
      - {series: 'orrery_cluster_member{instance="d",world="led"}', values: 1x10}
      - {series: 'orrery_cluster_member{instance="e",world="taking over"}', values: 1x10}
      - {series: 'orrery_cluster_member{instance="f",world="alone"}', values: 0x10}
      - {series: 'orrery_cluster_leader{instance="a",world="headless"}', values: 1 0x9}
      - {series: 'orrery_cluster_leader{instance="b",world="headless"}', values: 0x10}
      - {series: 'orrery_cluster_leader{instance="c",world="led"}', values: 1x10}
      - {series: 'orrery_cluster_leader{instance="d",world="led"}', values: 0x10}
      - {series: 'orrery_cluster_leader{instance="e",world="taking over"}', values: 1x9 0}
      - {series: 'orrery_cluster_leader{instance="f",world="alone"}', values: 0x10}
    promql_expr_test:
      - expr: &firing_worlds count by (alertname, world) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="OrreryNoLeader",world="headless"}', value: 1}

  - name: a member that is down only warns while another leads the same world
    interval: 30s
    input_series:
      - {series: 'up{job="orrery",instance="standby",world="led"}', values: 0x10}
      - {series: 'up{job="orrery",instance="last",world="lost"}', values: 0x10}
      - {series: 'up{job="orrery",instance="alone"}', values: 0x10}
      - {series: 'orrery_cluster_leader{instance="leader",world="led"}', values: 1x10}
      - {series: 'orrery_cluster_leader{instance="unlabelled leader"}', values: 1x10}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="OrreryMemberDown",instance="standby"}', value: 1}
          - {labels: '{alertname="OrreryDown",instance="last"}', value: 1}
          - {labels: '{alertname="OrreryDown",instance="alone"}', value: 1}

  - name: a slow leader or lone daemon falls behind, and a standby does not
    interval: 30s
    input_series:
      - {series: 'orrery_ticks_total{instance="leader"}', values: 0+1200x10}
      - {series: 'orrery_ticks_total{instance="standby"}', values: 0+1200x10}
      - {series: 'orrery_ticks_total{instance="alone"}', values: 0+1200x10}
      - {series: 'orrery_tick_period_seconds{instance="leader"}', values: 0.0166x10}
      - {series: 'orrery_tick_period_seconds{instance="standby"}', values: 0.0166x10}
      - {series: 'orrery_tick_period_seconds{instance="alone"}', values: 0.0166x10}
      - {series: 'orrery_paused{instance="leader"}', values: 0x10}
      - {series: 'orrery_paused{instance="standby"}', values: 0x10}
      - {series: 'orrery_paused{instance="alone"}', values: 0x10}
      - {series: 'orrery_cluster_member{instance="leader"}', values: 1x10}
      - {series: 'orrery_cluster_member{instance="standby"}', values: 1x10}
      - {series: 'orrery_cluster_member{instance="alone"}', values: 0x10}
      - {series: 'orrery_cluster_leader{instance="leader"}', values: 1x10}
      - {series: 'orrery_cluster_leader{instance="standby"}', values: 0x10}
      - {series: 'orrery_cluster_leader{instance="alone"}', values: 0x10}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="OrreryFallingBehind",instance="leader"}', value: 1}
          - {labels: '{alertname="OrreryFallingBehind",instance="alone"}', value: 1}

  - name: a leader with no standby or a slow one fires, and a restart or a slow moment does not
    interval: 30s
    input_series:
      - {series: 'orrery_cluster_leader{instance="unguarded"}', values: 1x20}
      - {series: 'orrery_cluster_leader{instance="updating"}', values: 1x20}
      - {series: 'orrery_cluster_leader{instance="lagging"}', values: 1x20}
      - {series: 'orrery_cluster_leader{instance="lagged once"}', values: 1x20}
      - {series: 'orrery_cluster_leader{instance="not leading"}', values: 0x20}
      - {series: 'orrery_cluster_standbys_in_sync{instance="unguarded"}', values: 1 0x19}
      - {series: 'orrery_cluster_standbys_in_sync{instance="updating"}', values: 1x16 0x3}
      - {series: 'orrery_cluster_standbys_in_sync{instance="lagging"}', values: 1x20}
      - {series: 'orrery_cluster_standbys_in_sync{instance="lagged once"}', values: 1x20}
      - {series: 'orrery_cluster_standbys_in_sync{instance="not leading"}', values: 0x20}
      - {series: 'orrery_cluster_lag_seconds{instance="unguarded"}', values: 0x20}
      - {series: 'orrery_cluster_lag_seconds{instance="updating"}', values: 0.01x20}
      - {series: 'orrery_cluster_lag_seconds{instance="lagging"}', values: 0.5x20}
      - {series: 'orrery_cluster_lag_seconds{instance="lagged once"}', values: 0.01x18 3x1}
      - {series: 'orrery_cluster_lag_seconds{instance="not leading"}', values: 3x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="OrreryNoStandby",instance="unguarded"}', value: 1}
          - {labels: '{alertname="OrreryStandbyLagging",instance="lagging"}', value: 1}

  - name: a coordinator that stays away fires, and so does a divergence, for half an hour
    interval: 30s
    input_series:
      - {series: 'orrery_cluster_coordinator_failed{instance="cut off"}', values: 0x70 1x9}
      - {series: 'orrery_cluster_coordinator_failed{instance="electing"}', values: 0x79 1}
      - {series: 'orrery_cluster_divergences_total{instance="diverged"}', values: 0x70 1x9}
      - {series: 'orrery_cluster_divergences_total{instance="long ago"}', values: 0 1x79}
    promql_expr_test:
      - expr: *firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="OrreryCoordinatorFailed",instance="cut off"}', value: 1}
          - {labels: '{alertname="OrreryStandbyDiverged",instance="diverged"}', value: 1}

  - name: repeated takeovers fire, and an update or a restart at a high epoch does not
    interval: 30s
    input_series:
      - {series: 'orrery_cluster_epoch{instance="a",world="flapping"}', values: 7x20 8 0 9 10 0 11 12x13}
      - {series: 'orrery_cluster_epoch{instance="b",world="updated"}', values: 7x20 8 9x18}
      - {series: 'orrery_cluster_epoch{instance="c",world="restarted"}', values: 50x20 0 0 51x17}
      - {series: 'orrery_cluster_epoch{instance="d",world="calm again"}', values: 1+1x8 9x31}
    promql_expr_test:
      - expr: *firing_worlds
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="OrreryRepeatedTakeovers",world="flapping"}', value: 1}

  - name: old messages or a filling outbox fire, and a restart or a burst does not
    interval: 30s
    input_series:
      - {series: 'orrery_outbox_oldest_seconds{instance="waiting"}', values: 0+30x10}
      - {series: 'orrery_outbox_oldest_seconds{instance="restarting"}', values: 0x6 30+30x3}
      - {series: 'orrery_outbox_oldest_seconds{instance="busy"}', values: 2x10}
      - {series: 'orrery_outbox_fullness_ratio{instance="filling"}', values: 0.9x10}
      - {series: 'orrery_outbox_fullness_ratio{instance="burst"}', values: 0.1x9 0.9}
      - {series: 'orrery_outbox_fullness_ratio{instance="busy"}', values: 0.5x10}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="OrreryMessagesWaiting",instance="waiting"}', value: 1}
          - {labels: '{alertname="OrreryOutboxNearlyFull",instance="filling"}', value: 1}

  - name: a suspension or a mismatch fires until it is decided
    interval: 30s
    input_series:
      - {series: 'orrery_messages_suspended{instance="restored"}', values: 1x10}
      - {series: 'orrery_messages_suspended{instance="claimed"}', values: 1x8 0 0}
      - {series: 'orrery_worlds_mismatched{instance="doubting"}', values: 2x10}
      - {series: 'orrery_worlds_mismatched{instance="forgot"}', values: 1x8 0 0}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="OrreryMessagesSuspended",instance="restored"}', value: 1}
          - {labels: '{alertname="OrreryWorldMismatched",instance="doubting"}', value: 1}

  - name: a sidecar of Agones that keeps failing fires, and one failed call does not
    interval: 30s
    input_series:
      - {series: 'orrery_agones_failed{instance="failing"}', values: 0x5 1x4}
      - {series: 'orrery_agones_failed{instance="failed once"}', values: 0x9 1}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="OrreryAgonesFailed",instance="failing"}', value: 1}
