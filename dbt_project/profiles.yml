# Only unit tests open this database. Wardwatch runs the compiled models on a connection of its own.
wardwatch:
  target: private
  outputs:
    private:
      type: duckdb
      path: "{{ var('database') }}"
      config_options:
        autoinstall_known_extensions: false
      settings:
        TimeZone: UTC
        enable_progress_bar: false
