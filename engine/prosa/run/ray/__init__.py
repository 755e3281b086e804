"""The Ray executor. Nothing is exported, since some of its modules load Ray and others must not.

- `actors`: the pool, which feeds actors and replaces lost ones.
- `worker`: the inside of an actor.
- `driver`: the few requests that the pool makes of Ray.
- `cluster`: gets a driver, in this process if it is connected to Ray and otherwise in a relay.
- `relay`: a program that connects to Ray and answers those requests over a pipe.
- `private`: how the relay starts, confines and clears away a private Ray.
"""
