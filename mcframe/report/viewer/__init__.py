"""The data of the interactive viewer, which a report's page and the playground share."""
