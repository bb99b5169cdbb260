"""The models of the noise, one to a module. `choice.py` chooses among them; read it first."""
