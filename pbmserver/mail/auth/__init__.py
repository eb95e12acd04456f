"""Logins at mail providers, and DKIM in both directions."""
