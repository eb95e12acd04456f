"""What `serve` and `tick` run: the listeners, the worker, the courier and the site updater."""
