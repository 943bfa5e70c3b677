"""The five stages as Ray Serve applications. A replica takes no requests: it reads its topic."""

import asyncio
import os
from threading import Event
from typing import Self

from pydantic import (
    BaseModel,
    ConfigDict,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)
from ray import serve
from ray.serve.config import AutoscalingConfig, AutoscalingPolicy

from cospeech_services.stages import GPU_STAGES, ServeStage


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")

    stage: ServeStage
    batch: PositiveInt = 1  # pieces that a replica works on at once, in each lane
    min_replicas: NonNegativeInt = 1
    max_replicas: PositiveInt = 1
    lag_per_replica: PositiveFloat = 2
    upscale_delay_s: NonNegativeFloat = 10
    downscale_delay_s: NonNegativeFloat = 120
    cpus: NonNegativeFloat = 1
    gpus: NonNegativeFloat = 0
    threads: PositiveInt | None = None  # PyTorch's; by default, the whole CPUs that it has
    drain_s: PositiveFloat = 120

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.min_replicas > self.max_replicas:
            raise ValueError("min_replicas is over max_replicas")
        if self.gpus and self.stage not in GPU_STAGES:
            raise ValueError(f"{self.stage} has no use for a GPU")
        return self


class Replica:
    def __init__(self, stage: str, batch: int, gpu: bool, threads: int) -> None:
        # Read as PyTorch loads.
        os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = str(threads)

        from cospeech_services.logs import start_logging
        from cospeech_services.servers import Servers
        from cospeech_services.settings import read_settings
        from cospeech_services.work.consumer import Consumer

        start_logging()
        self._consumer = Consumer(Servers(read_settings()), stage, batch, gpu, Event())

    async def check_health(self) -> None:
        if not self._consumer.healthy:
            raise RuntimeError("the consumer has died, or a piece of work has hung")

    async def __del__(self) -> None:
        if consumer := getattr(self, "_consumer", None):
            await asyncio.to_thread(consumer.drain)


def build(args: Arguments) -> serve.Application:
    policy = AutoscalingPolicy(
        policy_function="cospeech_services.scaling:LagPolicy",
        policy_kwargs={"stage": args.stage, "lag_per_replica": args.lag_per_replica},
    )
    deployment = serve.deployment(
        Replica,
        name=args.stage,
        ray_actor_options={"num_cpus": args.cpus, "num_gpus": args.gpus},
        autoscaling_config=AutoscalingConfig(
            min_replicas=args.min_replicas,
            max_replicas=args.max_replicas,
            upscale_delay_s=args.upscale_delay_s,
            downscale_delay_s=args.downscale_delay_s,
            policy=policy,
        ),
        graceful_shutdown_wait_loop_s=0.1,
        graceful_shutdown_timeout_s=args.drain_s,
        health_check_period_s=2,
        health_check_timeout_s=120,
    )
    threads = args.threads or max(1, int(args.cpus))
    return deployment.bind(args.stage, args.batch, args.gpus > 0, threads)
