"""The zine, opponents wanted, tournaments and ratings: fed by the games' public events and final scores."""
